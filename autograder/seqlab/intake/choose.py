"""Deciding which of a student's files stands for each module."""

import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from os.path import commonpath

from seqcheck.core.text import one_line
from seqcheck.source.program import Source
from seqlab.course.folder import Assignment
from seqlab.course.stubs import make_stub
from seqlab.intake.answers import add_answers
from seqlab.intake.documents import Document, read_documents, stem
from seqlab.intake.nodes import Node
from seqlab.intake.outline import Block, outline
from seqlab.intake.papers import add_papers
from seqlab.intake.submission import Submission
from seqlab.intake.walk import Walk

_MESSAGES = 10
_TEST = re.compile(r"conftest|test_.*|.*_test")
_COPY = re.compile(r"(?:copy of )?(\w+?)(?: ?\((\d{1,9})\)|[- ](\d{1,9})|-[0-9a-f-]{36}|[-_ ]*+copy(\d{0,9}+))*")
_EXPORTED = '"""Exported from a notebook."""'


@dataclass
class Candidate:
    document: Document
    source: Source
    defines: set[str]
    attempts: dict[str, str]  # The text of each exercise that is more than its stub.
    imports: set[str]

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def place(self) -> str:
        """What it is worked on together with: a notebook by itself, a module with its folder."""
        return self.path if self.document.notebook else self.path.rpartition("/")[0]


def _original(path: str) -> tuple[str, int]:
    """The name that a file had before it was copied or uploaded again, and the number of the copy."""
    name = stem(path).strip().casefold()
    match = _COPY.fullmatch(name) if len(name) < 100 else None
    return (match[1], int(match[2] or match[3] or match[4] or 0)) if match else (name, 0)


class Reader:
    """What intake knows of an assignment. It changes no state, so threads may share it."""

    def __init__(self, assignment: Assignment) -> None:
        self.manifest = manifest = assignment.manifest
        self.given = assignment.given
        self.libraries = {*sys.stdlib_module_names, *manifest.libraries}
        self.stubs: dict[str, Block] = {}
        self.exercises: dict[str, set[str]] = {}  # By module, those of earlier assignments included.
        for module, text in assignment.reference.items():
            blocks = dict(outline(make_stub(text, assignment.reference_path(module), [])).blocks)
            own = {exercise.name for exercise in manifest.exercises if exercise.module == module}
            self.exercises[module] = own or {name for name in blocks if "NotImplementedError" in blocks[name].words}
            self.stubs |= {name: blocks[name] for name in self.exercises[module] & blocks.keys()}
        self._folded = {module.casefold(): module for module in self.exercises}

    def module_named(self, path: str) -> str | None:
        return self._folded.get(_original(path)[0])

    def read(self, submission: Submission, roots: list[Node], prefer: str | None = None) -> None:
        """Fill in a submission from the files and folders that make up the hand-in."""
        walk = Walk(roots)
        lone = len(roots) == 1 and roots[0].kind == "file" and not walk.unzipped
        files = [file for file in walk.files if lone or not self._is_test(file[0])]
        files.sort(key=lambda file: not self._is_likely(file[0]))
        documents = read_documents(files, walk.refused)
        candidates = []
        for document in documents:
            if document.source and (lone or document.notebook or stem(document.path) not in self.given):
                candidates.append(self._candidate(document, document.source))
            elif document.source and document.source.text.split() != self.given[stem(document.path)].text.split():
                submission.notices.append(f"{document.path} is given code, so the course's own copy was used.")
        submission.notices += [f"Your files were read from {path}." for path in walk.unzipped[:1]]
        self._choose(submission, candidates, prefer)
        add_answers(submission, documents, self.manifest.written, [path for path, _ in walk.papers])
        add_papers(submission, walk.papers)
        refused = walk.refused[:_MESSAGES]
        if len(walk.refused) > _MESSAGES:
            refused.append(f"{len(walk.refused) - _MESSAGES:,} more files could not be read.")
        if submission.modules.keys() & self.manifest.modules:
            submission.notices += [f"Left out: {reason}" for reason in refused]
            submission.flags += [f"Left out: {reason}" for reason in refused]
        else:
            wanted = ", ".join(f"{module}.py" for module in self.manifest.modules)
            submission.problem = " ".join(refused) or f"There is no {wanted}, nor another file with their exercises."
            submission.modules, submission.notices = {}, []

    def _is_test(self, path: str) -> bool:
        return path.endswith(".py") and bool(_TEST.fullmatch(stem(path))) and not self.module_named(path)

    def _is_likely(self, path: str) -> bool:
        return bool(self.module_named(path)) or path.lower().endswith(".ipynb") or "answer" in stem(path).lower()

    def _candidate(self, document: Document, source: Source) -> Candidate:
        found = outline(source.text, set(self.stubs))
        attempts = {name: block.text for name, block in found.blocks if block.goes_beyond(self.stubs[name])}
        return Candidate(document, source, {name for name, _ in found.blocks}, attempts, found.imports)

    def _helpers(self, user: Candidate, candidates: list[Candidate]) -> dict[str, Candidate]:
        """The student's own modules that a file imports, directly or not. Of two with one name, the nearer."""
        by_name = defaultdict(list)
        for candidate in candidates:
            if not candidate.document.notebook:
                by_name[stem(candidate.path)].append(candidate)
        available = by_name.keys() - self.exercises.keys() - self.given.keys() - self.libraries
        found: dict[str, Candidate] = {}
        waiting = [user]
        while waiting:
            for name in sorted((waiting.pop().imports & available) - found.keys()):
                found[name] = max(by_name[name], key=lambda c: (len(commonpath([c.place, user.path])), -len(c.path)))
                waiting.append(found[name])
        return found

    def _choose(self, submission: Submission, candidates: list[Candidate], prefer: str | None) -> None:
        preferred = {c.path for c in candidates if prefer and f"/{prefer}/".casefold() in f"/{c.path}/".casefold()}
        if prefer and not preferred:
            submission.flags.append(f"Staff chose '{one_line(prefer)}' to be graded, but there is no such file.")
        own = {exercise.name for exercise in self.manifest.exercises}
        helpers = {c.path: self._helpers(c, candidates) for c in candidates if c.defines or self.module_named(c.path)}
        work_at: dict[str, set[str]] = defaultdict(set)
        for candidate in candidates:
            work_at[candidate.place] |= candidate.attempts.keys() & own
        standing_for = defaultdict(list)
        for module, exercises in self.exercises.items():
            rivals = [c for c in candidates if c.defines & exercises or self.module_named(c.path) == module]
            if not rivals:
                continue
            ranks = {c.path: self._rank(c, module, helpers[c.path], len(work_at[c.place])) for c in rivals}
            best = max(rivals, key=lambda c: (c.path in preferred, ranks[c.path]))
            used = helpers[best.path]
            submission.modules = {name: c.source for name, c in used.items()} | submission.modules
            submission.modules[module] = best.source
            if best.path.rpartition("/")[2] != f"{module}.py":
                standing_for[best.path].append(f"{module}.py")
            others = [c.path for c in rivals if c not in used.values() and self._competes(c, best, module)]
            if best.path in preferred:
                submission.notices.append(f"{best.path} was graded as {module}.py, as staff chose.")
            elif others:
                listed = ", ".join(others[:_MESSAGES])
                message = f"More than one file could be {module}.py. {best.path} was graded, and not {listed}."
                submission.notices.append(message)
                submission.flags.append(message)
            elif best.path.rpartition("/")[2] == f"{module}.py":
                passed_over = [c.path for c in rivals if self.module_named(c.path) == module and c is not best]
                submission.notices += [f"{best.path} was graded, and not {path}." for path in passed_over[:1]]
        submission.notices += [f"{path} was read as {', '.join(names)}." for path, names in standing_for.items()]

    def _rank(self, file: Candidate, module: str, helpers: dict[str, Candidate], nearby: int) -> tuple[int, ...]:
        """The one rule for doubles, as docs/hand-ins.md gives it. The greatest is graded."""
        named = self.module_named(file.path) == module
        attempts = set(file.attempts)
        if named:  # It may import an exercise from a helper, unless its own stub then hides that.
            attempts |= {name for helper in helpers.values() for name in helper.attempts} - file.defines
        return (
            len(attempts & self.exercises[module]),
            nearby,
            named and not file.source.text.startswith(_EXPORTED),
            file.document.notebook != named,
            file.document.notebook,
            -file.path.count("/"),
            file.path.rpartition("/")[2] == f"{module}.py",
            _original(file.path)[1],
        )

    def _competes(self, other: Candidate, best: Candidate, module: str) -> bool:
        if self.module_named(other.path) not in (None, module):
            return False
        mine = self.exercises[module] & other.attempts.keys()
        return any(other.attempts[name] != best.attempts.get(name) for name in mine)
