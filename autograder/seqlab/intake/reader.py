"""From one student's files to their submission. Which file stands for a module is decided from the text alone.

docs/scores.md has the rule.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from seqcheck.core.text import one_line
from seqcheck.source.blocks import Block, find_blocks, with_unix_lines
from seqcheck.source.imports import Helpers, OwnFile, library_names
from seqcheck.source.program import Source
from seqlab.course.folder import Assignment
from seqlab.course.stubs import make_stub
from seqlab.intake.answers import add_answers
from seqlab.intake.documents import Document, read_documents
from seqlab.intake.files import Node, Walk, original, stem
from seqlab.intake.submission import Submission

_TEST = re.compile(r"conftest|test_.*|.*_test")
Exercises = dict[str, set[str]]  # By module.
_BLOCKS = 1000  # The last ones are those that take effect.
_LISTED = 10  # Files or reasons, in one message.
_EXPORTED = '"""Exported from a notebook."""'
_NO_WORK = ("raise", "NotImplementedError", "pass")


@dataclass(eq=False)
class Candidate:
    """A module or a notebook that could be graded."""

    document: Document
    source: Source
    named_for: str | None  # The module.
    defines: set[str]
    attempts: dict[str, str]  # The text of each exercise that is more than its stub.

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def place(self) -> str:
        """What it is worked on together with: a notebook by itself, a module with its folder."""
        return self.path if self.document.notebook else self.path.rpartition("/")[0]

    @cached_property
    def own_file(self) -> OwnFile:
        """As an import would find it. A zip counts as the folder that it would unpack to."""
        folder = tuple(re.sub(r"(?i)\.zip$", "", part) for part in self.path.split("/")[:-1])
        return OwnFile(folder, stem(self.path), self.source, self.document.preferred)

    def has_exact_name(self, module: str) -> bool:
        return self.path.rpartition("/")[2] == f"{module}.py"


class Reader:
    """What intake knows of an assignment. It changes no state, so threads may share it."""

    def __init__(self, assignment: Assignment) -> None:
        self._manifest, self._given = assignment.manifest, assignment.given
        self._exercises: Exercises = {}  # This assignment's, and those of the earlier ones that it builds on.
        self._stub_words: dict[str, Counter[str]] = {}  # By exercise.
        for module, text in assignment.reference.items():
            stub = make_stub(text)
            words = {block.name: _words(block) for block in find_blocks(stub) if block.name}
            listed = {exercise.name for exercise in self._manifest.exercises if exercise.module == module}
            self._exercises[module] = listed or {name for name in words if "NotImplementedError" in words[name]}
            self._stub_words |= {name: words[name] for name in self._exercises[module] & words.keys()}
        self._reserved = {*self._exercises, *self._given, *library_names(self._manifest), "conftest"}

    def read(self, submission: Submission, roots: list[Node], prefer: str) -> None:
        """Fill in a submission from the files and folders that make up the hand-in."""
        walk = Walk(roots)
        lone = len(roots) == 1 and roots[0].kind == "file" and not walk.unzipped
        files = sorted(walk.files, key=lambda file: (not self._is_likely(file[0]), self._is_test(file[0])))
        documents = _mark_preferred(read_documents(files, walk.refused), prefer)
        code = [self._candidate(document, document.source) for document in documents if document.source]
        candidates = [file for file in code if lone or not (self._is_test(file.path) or self._is_given(file))]

        submission.notices += [f"Your files were read from {path}." for path in walk.unzipped[:1]]
        assigned = {exercise.name for exercise in self._manifest.exercises}
        Choice(self._exercises, candidates, code, self._reserved).fill_in(submission, assigned)
        self._tell_of_given_code(submission, code)
        add_answers(submission, documents, self._manifest.written, walk.papers)
        if prefer and not any(_is_in_use(document, submission) for document in documents if document.preferred):
            submission.flags.append(_unmet_preference(prefer, [file.path for file in candidates if file.defines]))
        self._tell_of_refused(submission, walk.refused)

    def _module_named(self, path: str) -> str | None:
        name = original(path)[0].casefold()
        return next((module for module in self._exercises if module.casefold() == name), None)

    def _candidate(self, document: Document, source: Source) -> Candidate:
        last = deque(find_blocks(with_unix_lines(source.text), self._stub_words), _BLOCKS)
        blocks = [(block.name, block) for block in last if block.name]
        attempts = {name: _without_comment_lines(block) for name, block in blocks if self._goes_beyond(name, block)}
        return Candidate(document, source, self._module_named(document.path), {name for name, _ in blocks}, attempts)

    def _goes_beyond(self, name: str, block: Block) -> bool:
        return any(word not in _NO_WORK for word in _words(block) - self._stub_words[name])

    def _is_test(self, path: str) -> bool:
        return path.endswith(".py") and bool(_TEST.fullmatch(stem(path))) and not self._module_named(path)

    def _is_likely(self, path: str) -> bool:
        return bool(self._module_named(path)) or path.lower().endswith(".ipynb") or "answer" in stem(path).lower()

    def _is_given(self, file: Candidate) -> bool:
        return not file.document.notebook and stem(file.path) in self._given

    def _tell_of_given_code(self, submission: Submission, code: list[Candidate]) -> None:
        for file in code:
            unused = self._is_given(file) and file.source not in submission.modules.values()
            if unused and file.source.text.split() != self._given[stem(file.path)].text.split():
                submission.notices.insert(0, f"{file.path} is given code, so the course's own copy was used.")

    def _tell_of_refused(self, submission: Submission, reasons: list[str]) -> None:
        """What was left out is a remark where some work remains, and otherwise the reason why none does."""
        if len(reasons) > _LISTED:
            reasons = [*reasons[:_LISTED], f"{len(reasons) - _LISTED:,} more files could not be read."]
        if submission.modules.keys() & self._manifest.modules:
            for reason in reasons:
                submission.tell_and_flag(f"Left out: {reason}")
        else:
            wanted = ", ".join(f"{module}.py" for module in self._manifest.modules)
            submission.problem = " ".join(reasons) or f"There is no {wanted}, nor another file with their exercises."
            submission.modules, submission.notices = {}, []


def _mark_preferred(documents: list[Document], prefer: str) -> list[Document]:
    """A whole path, or its beginning, counts before any other part of one. So does an upload's name in the download."""
    wanted = prefer.replace("\\", "/").strip().strip("/").casefold()
    at_the_start = [d for d in documents if f"{d.path.casefold()}/".startswith(f"{wanted}/")]
    uploaded = [d for d in documents if wanted and d.upload.name_in_download.casefold() == wanted]
    anywhere = [d for d in documents if f"/{wanted}/" in f"/{d.path.casefold()}/"]
    paths = {document.path for document in at_the_start or uploaded or anywhere}
    return [replace(document, preferred=document.path in paths) for document in documents]


def _is_in_use(document: Document, submission: Submission) -> bool:
    return document.source is None or document.source in submission.modules.values()


def _unmet_preference(prefer: str, paths: list[str]) -> str:
    choices = f" There is work in: {', '.join(paths[:_LISTED])}." if paths else ""
    return f"Staff chose '{one_line(prefer)}' to be graded, but there is no such file with work in it.{choices}"


def _words(block: Block) -> Counter[str]:
    """Those outside strings and comments."""
    return Counter(re.findall(r"\w+", block.code))


def _without_comment_lines(block: Block) -> str:
    return "\n".join(line.rstrip() for line in block.text.split("\n") if line.lstrip()[:1] not in ("", "#"))


class Choice:
    """One student's. Any of `importable` can be a helper, but only `candidates` can stand for a module."""

    def __init__(
        self, exercises: Exercises, candidates: list[Candidate], importable: list[Candidate], reserved: Collection[str]
    ) -> None:
        self._exercises, self._candidates = exercises, candidates
        self._helpers = Helpers(_importable_files(importable), reserved)
        self._by_source = {candidate.source: candidate for candidate in importable}
        self._attempts = {candidate: self._attempts_with_helpers(candidate) for candidate in candidates}

    def fill_in(self, submission: Submission, assigned: set[str]) -> None:
        """Give a submission its modules, and say what was chosen. `assigned` are this assignment's own exercises."""
        work_at: dict[str, set[str]] = defaultdict(set)
        for candidate, attempts in self._attempts.items():
            work_at[candidate.place] |= attempts & assigned
        rivals = {module: found for module in self._exercises if (found := self._rivals(module))}
        best = {module: self._best(module, found, work_at) for module, found in rivals.items()}
        helpers = self._helpers.used_by([candidate.own_file for candidate in best.values()])
        submission.modules = {name: file.source for name, file in helpers.items()}
        submission.modules |= {module: candidate.source for module, candidate in best.items()}

        used = {self._by_source[file.source] for file in helpers.values()}
        for module, winner in best.items():
            self._tell_of_doubles(submission, module, winner, [c for c in rivals[module] if c not in {winner, *used}])
        standing_for = defaultdict(list)
        for file in helpers.values():
            if (candidate := self._by_source[file.source]).own_file.name != file.name:
                standing_for[candidate.path].append(f"{file.name}.py")
        for module, winner in best.items():
            if not winner.has_exact_name(module):
                standing_for[winner.path].append(f"{module}.py")
        submission.notices += [f"{path} was read as {', '.join(names)}." for path, names in standing_for.items()]

    def _attempts_with_helpers(self, candidate: Candidate) -> set[str]:
        """A file named for a module may import an exercise from a helper, unless its own stub then hides that."""
        helpers = self._helpers.used_by([candidate.own_file]).values() if candidate.named_for else []
        imported = {name for file in helpers for name in self._by_source[file.source].attempts}
        return candidate.attempts.keys() | (imported - candidate.defines)

    def _rivals(self, module: str) -> list[Candidate]:
        exercises = self._exercises[module]
        return [c for c in self._candidates if c.defines & exercises or c.named_for == module]

    def _best(self, module: str, rivals: list[Candidate], work_at: dict[str, set[str]]) -> Candidate:
        def attempts(file: Candidate) -> int:
            found = self._attempts[file] if file.named_for == module else file.attempts.keys()
            return len(found & self._exercises[module])

        def rank(file: Candidate) -> tuple[int, ...]:
            """The one rule for doubles. The greatest is graded."""
            named, document = file.named_for == module, file.document
            return (
                document.preferred,
                not any(other.document.upload.replaces(document.upload) for other in attempting),
                attempts(file),
                len(work_at[file.place]),  # Attempts at the whole assignment, in its notebook or folder.
                named and not file.source.text.startswith(_EXPORTED),
                document.notebook != named,  # A notebook, or a module exported from one, before any other file.
                document.notebook,
                document.upload.number,
                -file.path.count("/"),
                file.has_exact_name(module),
                original(file.path)[1],  # The number of a copy.
            )

        attempting = [file for file in rivals if attempts(file)]
        return max(rivals, key=rank)

    def _tell_of_doubles(self, submission: Submission, module: str, best: Candidate, others: list[Candidate]) -> None:
        if best.document.upload.earlier_attempt and not best.document.preferred:
            submission.tell_and_flag(f"The latest attempt has no work on {module}.py, so {best.path} was graded.")
        others = [other for other in others if not other.document.upload.earlier_attempt]
        competing = [other.path for other in others if self._competes(other, best, module)]
        namesakes = [other.path for other in others if other.named_for == module]
        if best.document.preferred:
            submission.notices.append(f"{best.path} was graded as {module}.py, as staff chose.")
        elif competing:
            listed = ", ".join(competing[:_LISTED])
            submission.tell_and_flag(
                f"More than one file could be {module}.py. {best.path} was graded, and not {listed}."
            )
        elif namesakes and best.has_exact_name(module):
            submission.notices.append(f"{best.path} was graded, and not {namesakes[0]}.")

    def _competes(self, other: Candidate, best: Candidate, module: str) -> bool:
        """Whether a file that was passed over has a different attempt at any of the module's exercises."""
        if other.named_for not in (None, module):
            return False
        attempted = self._exercises[module] & other.attempts.keys()
        return any(other.attempts[name] != best.attempts.get(name) for name in attempted)


def _importable_files(candidates: list[Candidate]) -> Iterator[OwnFile]:
    """Each module under its name, and a copy such as `helpers-1.py` under the original's too. The likelier first."""
    ranked: list[tuple[tuple[int, ...], OwnFile]] = []
    for candidate in candidates:
        if candidate.document.notebook:
            continue
        file, (name, copy) = candidate.own_file, original(candidate.path)
        restored = replace(file, name=name, folder=tuple(original(part)[0] for part in file.folder))
        for version in dict.fromkeys([file, restored]):
            ranked.append(((file.preferred, candidate.document.upload.number, version is file, copy), version))
    return (file for _, file in sorted(ranked, key=lambda pair: pair[0], reverse=True))
