"""From one student's files to their submission."""

import re
from dataclasses import replace

from seqcheck.core.text import one_line
from seqcheck.source.imports import library_names
from seqlab.course.folder import Assignment
from seqlab.intake.answers import add_answers
from seqlab.intake.choose import Candidate, Choice, Stubs
from seqlab.intake.documents import Document, read_documents
from seqlab.intake.files import Node, Walk, stem
from seqlab.intake.submission import Submission

_MESSAGES = 10
_TEST = re.compile(r"conftest|test_.*|.*_test")


class Reader:
    """What intake knows of an assignment. It changes no state, so threads may share it."""

    def __init__(self, assignment: Assignment) -> None:
        self._manifest, self._given, self._stubs = assignment.manifest, assignment.given, Stubs(assignment)
        self._reserved = {*self._stubs.exercises, *self._given, *library_names(self._manifest), "conftest"}

    def read(self, submission: Submission, roots: list[Node], prefer: str | None = None) -> None:
        """Fill in a submission from the files and folders that make up the hand-in."""
        walk = Walk(roots)
        lone = len(roots) == 1 and roots[0].kind == "file" and not walk.unzipped
        files = sorted(walk.files, key=lambda file: (not self._is_likely(file[0]), self._is_test(file[0])))
        documents = _mark_preferred(read_documents(files, walk.refused), prefer or "")
        code = [self._stubs.candidate(document, document.source) for document in documents if document.source]
        candidates = [file for file in code if lone or not (self._is_test(file.path) or self._is_given(file))]

        submission.notices += [f"Your files were read from {path}." for path in walk.unzipped[:1]]
        assigned = {exercise.name for exercise in self._manifest.exercises}
        Choice(self._stubs, candidates, code, self._reserved).fill_in(submission, assigned)
        self._tell_of_given_code(submission, code)
        add_answers(submission, documents, self._manifest.written, walk.papers)
        if prefer and not any(_is_in_use(document, submission) for document in documents if document.preferred):
            submission.flags.append(_unmet_preference(prefer, [file.path for file in candidates if file.defines]))
        self._tell_of_refused(submission, walk.refused)

    def _is_test(self, path: str) -> bool:
        return path.endswith(".py") and bool(_TEST.fullmatch(stem(path))) and not self._stubs.module_named(path)

    def _is_likely(self, path: str) -> bool:
        return bool(self._stubs.module_named(path)) or path.lower().endswith(".ipynb") or "answer" in stem(path).lower()

    def _is_given(self, file: Candidate) -> bool:
        return not file.document.notebook and stem(file.path) in self._given

    def _tell_of_given_code(self, submission: Submission, code: list[Candidate]) -> None:
        for file in code:
            unused = self._is_given(file) and file.source not in submission.modules.values()
            if unused and file.source.text.split() != self._given[stem(file.path)].text.split():
                submission.notices.insert(0, f"{file.path} is given code, so the course's own copy was used.")

    def _tell_of_refused(self, submission: Submission, reasons: list[str]) -> None:
        """What was left out is a remark where some work remains, and otherwise the reason why none does."""
        if len(reasons) > _MESSAGES:
            reasons = [*reasons[:_MESSAGES], f"{len(reasons) - _MESSAGES:,} more files could not be read."]
        if submission.modules.keys() & self._manifest.modules:
            submission.notices += [f"Left out: {reason}" for reason in reasons]
            submission.flags += [f"Left out: {reason}" for reason in reasons]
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
    choices = f" There is work in: {', '.join(paths[:_MESSAGES])}." if paths else ""
    return f"Staff chose '{one_line(prefer)}' to be graded, but there is no such file with work in it.{choices}"
