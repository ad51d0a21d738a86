"""Deciding which of a student's files stands for each module, from their text alone. docs/scores.md has the rule."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from seqcheck.source.blocks import Block, find_blocks, with_unix_lines
from seqcheck.source.imports import Helpers, OwnFile
from seqcheck.source.program import Source
from seqlab.course.folder import Assignment
from seqlab.course.stubs import make_stub
from seqlab.intake.documents import Document
from seqlab.intake.files import original, stem
from seqlab.intake.submission import Submission

_BLOCKS = 1000  # The last ones are those that take effect.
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


class Stubs:
    """What students were given to fill in, for this assignment and the earlier ones that it builds on."""

    def __init__(self, assignment: Assignment) -> None:
        self.exercises: dict[str, set[str]] = {}  # By module.
        self._words: dict[str, Counter[str]] = {}  # Of each exercise's stub.
        for module, text in assignment.reference.items():
            stub = make_stub(text)
            words = {block.name: _words(block) for block in find_blocks(stub) if block.name}
            listed = {exercise.name for exercise in assignment.manifest.exercises if exercise.module == module}
            self.exercises[module] = listed or {name for name in words if "NotImplementedError" in words[name]}
            self._words |= {name: words[name] for name in self.exercises[module] & words.keys()}
        self._folded = {module.casefold(): module for module in self.exercises}

    def module_named(self, path: str) -> str | None:
        return self._folded.get(original(path)[0].casefold())

    def candidate(self, document: Document, source: Source) -> Candidate:
        last = deque(find_blocks(with_unix_lines(source.text), self._words), _BLOCKS)
        blocks = [(block.name, block) for block in last if block.name]
        attempts = {name: _without_comment_lines(block) for name, block in blocks if self._goes_beyond(name, block)}
        return Candidate(document, source, self.module_named(document.path), {name for name, _ in blocks}, attempts)

    def _goes_beyond(self, name: str, block: Block) -> bool:
        return any(word not in _NO_WORK for word in _words(block) - self._words[name])


def _words(block: Block) -> Counter[str]:
    """Those outside strings and comments."""
    return Counter(re.findall(r"\w+", block.code))


def _without_comment_lines(block: Block) -> str:
    return "\n".join(line.rstrip() for line in block.text.split("\n") if line.lstrip()[:1] not in ("", "#"))


_LISTED = 10
_EXPORTED = '"""Exported from a notebook."""'


class Rank(NamedTuple):
    """The one rule for doubles. The greatest is graded."""

    chosen_by_staff: bool
    not_replaced: bool  # By a later upload of its name.
    attempts: int  # At the module's exercises.
    attempts_nearby: int  # At the whole assignment, in its notebook or folder.
    named_and_no_export: bool
    named_or_notebook: bool
    notebook: bool
    upload: int
    shallowness: int
    exact_name: bool
    copy: int


class Choice:
    """One student's. Any of `importable` can be a helper, but only `candidates` can stand for a module."""

    def __init__(
        self, stubs: Stubs, candidates: list[Candidate], importable: list[Candidate], reserved: Collection[str]
    ) -> None:
        self._stubs, self._candidates = stubs, candidates
        self._helpers = Helpers(_importable_files(importable), reserved)
        self._by_source = {candidate.source: candidate for candidate in importable}
        self._attempts = {candidate: self._attempts_with_helpers(candidate) for candidate in candidates}

    def fill_in(self, submission: Submission, assigned: set[str]) -> None:
        """Give a submission its modules, and say what was chosen. `assigned` are this assignment's own exercises."""
        work_at: dict[str, set[str]] = defaultdict(set)
        for candidate, attempts in self._attempts.items():
            work_at[candidate.place] |= attempts & assigned
        rivals = {module: found for module in self._stubs.exercises if (found := self._rivals(module))}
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
        exercises = self._stubs.exercises[module]
        return [c for c in self._candidates if c.defines & exercises or c.named_for == module]

    def _best(self, module: str, rivals: list[Candidate], work_at: dict[str, set[str]]) -> Candidate:
        def attempts(file: Candidate) -> int:
            found = self._attempts[file] if file.named_for == module else file.attempts.keys()
            return len(found & self._stubs.exercises[module])

        def rank(file: Candidate) -> Rank:
            named, document = file.named_for == module, file.document
            return Rank(
                chosen_by_staff=document.preferred,
                not_replaced=not any(other.document.upload.replaces(document.upload) for other in attempting),
                attempts=attempts(file),
                attempts_nearby=len(work_at[file.place]),
                named_and_no_export=named and not file.source.text.startswith(_EXPORTED),
                named_or_notebook=document.notebook != named,
                notebook=document.notebook,
                upload=document.upload.number,
                shallowness=-file.path.count("/"),
                exact_name=file.has_exact_name(module),
                copy=original(file.path)[1],
            )

        attempting = [file for file in rivals if attempts(file)]
        return max(rivals, key=rank)

    def _tell_of_doubles(self, submission: Submission, module: str, best: Candidate, others: list[Candidate]) -> None:
        if best.document.upload.earlier_attempt and not best.document.preferred:
            message = f"The latest attempt has no work on {module}.py, so {best.path} was graded."
            submission.notices.append(message)
            submission.flags.append(message)
        others = [other for other in others if not other.document.upload.earlier_attempt]
        competing = [other.path for other in others if self._competes(other, best, module)]
        namesakes = [other.path for other in others if other.named_for == module]
        if best.document.preferred:
            submission.notices.append(f"{best.path} was graded as {module}.py, as staff chose.")
        elif competing:
            listed = ", ".join(competing[:_LISTED])
            message = f"More than one file could be {module}.py. {best.path} was graded, and not {listed}."
            submission.notices.append(message)
            submission.flags.append(message)
        elif namesakes and best.has_exact_name(module):
            submission.notices.append(f"{best.path} was graded, and not {namesakes[0]}.")

    def _competes(self, other: Candidate, best: Candidate, module: str) -> bool:
        """Whether a file that was passed over has a different attempt at any of the module's exercises."""
        if other.named_for not in (None, module):
            return False
        attempted = self._stubs.exercises[module] & other.attempts.keys()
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
