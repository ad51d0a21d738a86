"""Finding the answers to the written questions."""

import re

from seqcheck.core.manifest import Written
from seqlab.intake import limits
from seqlab.intake.documents import Document, stem
from seqlab.intake.submission import Submission

_PLACEHOLDER = "YOUR ANSWER HERE"


def add_answers(submission: Submission, documents: list[Document], questions: list[Written], papers: list[str]) -> None:
    """Take each answer from the file that answers most questions, or else from the first of `documents`."""
    found = [(document.path, _answers(document, questions)) for document in documents if document.prose]
    found.sort(key=lambda item: -len(item[1]))
    for name in (question.name for question in questions):
        versions = [(path, answers[name]) for path, answers in found if name in answers]
        if not versions:
            continue
        path, text = versions[0]
        if other := next((other for other, version in versions if version.split() != text.split()), None):
            submission.flags.append(f"{path} and {other} answer '{name}' differently. The first is shown.")
        if len(text) > limits.ANSWER_CHARACTERS:
            submission.flags.append(f"The answer to '{name}' in {path} is too long to show whole.")
        submission.answers[name] = text[: limits.ANSWER_CHARACTERS].encode(errors="replace").decode()
    if missing := [question.name for question in questions if question.name not in submission.answers]:
        # A sheet that has lost its headings is as likely a place as a PDF.
        sheets = [d for d in documents if not d.source and "answer" in stem(d.path).lower()]
        names = {_plain(name): name for name in missing}
        for path in [*papers, *(sheet.path for sheet in sheets if not _under_headings(sheet, names))][:1]:
            submission.flags.append(f"No answer to {', '.join(missing)} was found. Look for one in {path}.")


def _answers(document: Document, questions: list[Written]) -> dict[str, str]:
    texts = _under_headings(document, {_plain(question.name): question.name for question in questions})
    texts |= {name: text for name, text in document.prose if text.replace(_PLACEHOLDER, "").strip()}
    answers = {question.name: _own_words(texts.get(question.name, ""), question) for question in questions}
    return {name: text for name, text in answers.items() if text}


def _under_headings(document: Document, names: dict[str, str]) -> dict[str, str]:
    """The lines after a heading that names a question. In a notebook, only a cell's first line is a heading."""
    found: dict[str, list[str]] = {}
    lines: list[str] = []
    for _, text in document.prose:
        for index, line in enumerate(text[: limits.CODE_BYTES].strip().splitlines()):
            heading = line.lstrip().startswith(("#", "**")) and not (document.notebook and index)
            if heading and (name := names.get(_plain(line[:200]))):
                lines = found.setdefault(name, [])
            else:
                lines.append(line)
    return {name: "\n".join(lines) for name, lines in found.items()}


def _plain(heading: str) -> str:
    return re.sub(r"\([^()]*\)|[\W_]", "", heading).casefold()


def _own_words(text: str, question: Written) -> str:
    """Without the question, which the sheet quotes. A student's own quotations stay."""
    asked = " ".join(f"{question.prompt} ({question.points:g} points)".split())
    lines = text.replace(_PLACEHOLDER, "").strip().splitlines()
    own = (i for i, line in enumerate(lines) if not _part_of(line, asked))
    return "\n".join(lines[next(own, len(lines)) :]).strip()


def _part_of(line: str, asked: str) -> bool:
    words = " ".join(line.lstrip("> ").split())
    return not words or (words in asked and (line.startswith(">") or len(words) > 40))
