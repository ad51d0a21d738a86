"""Choosing among a hand-in's answers to the written questions."""

from seqcheck.core.manifest import Written
from seqcheck.source.answers import read_answers, under_headings
from seqlab.intake import limits
from seqlab.intake.documents import Document
from seqlab.intake.names import stem
from seqlab.intake.submission import Submission


def add_answers(submission: Submission, documents: list[Document], questions: list[Written], papers: list[str]) -> None:
    """Take each answer from the likeliest file that has one, and flag what a marker should look for."""
    found = {d.path: read_answers(d.prose, questions, d.notebook) for d in documents if d.prose}
    answering = [document for document in documents if found.get(document.path)]

    def rank(document: Document) -> tuple[int, ...]:
        replaced = any(other.upload.replaces(document.upload) for other in answering)
        return document.preferred, not replaced, len(found[document.path]), document.upload.number

    paths = [document.path for document in sorted(answering, key=rank, reverse=True)]
    for question in questions:
        if versions := {path: found[path][question.name] for path in paths if question.name in found[path]}:
            _add_answer(submission, question.name, versions)
    missing = [question.name for question in questions if question.name not in submission.answers]
    if missing and (places := [*papers, *_sheets_without_headings(documents, missing)]):
        submission.flags.append(f"No answer to {', '.join(missing)} was found. Look for one in {places[0]}.")


def _add_answer(submission: Submission, name: str, versions: dict[str, str]) -> None:
    """`versions` has the text by path, and the one to show first."""
    path, text = next(iter(versions.items()))
    if others := [other for other, version in versions.items() if version.split() != text.split()]:
        submission.flags.append(f"{path} and {others[0]} answer '{name}' differently. The first is shown.")
    if len(text) > limits.ANSWER_CHARACTERS:
        submission.flags.append(f"The answer to '{name}' in {path} is too long to show whole.")
    submission.answers[name] = text[: limits.ANSWER_CHARACTERS].encode(errors="replace").decode()


def _sheets_without_headings(documents: list[Document], names: list[str]) -> list[str]:
    sheets = [document for document in documents if not document.source and "answer" in stem(document.path).lower()]
    return [sheet.path for sheet in sheets if not under_headings(sheet.prose, names, notebook=False)]
