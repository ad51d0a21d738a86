"""The notebook that formgrader and the feedback show. Of the student's own, it takes only text and pictures."""

import base64
import re

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output
from nbgrader.utils import compute_checksum

from seqcheck.core.manifest import Manifest
from seqcheck.core.text import tame
from seqcheck.source.answers import picture_targets
from seqcheck.source.blocks import CELL, find_blocks, with_unix_lines
from seqlab.core.result import Result
from seqlab.intake.files import PICTURE
from seqlab.intake.submission import Submission
from seqlab.platforms.nbgrader.notebook import (
    SETUP_TITLE,
    UNANSWERED,
    answer_cell,
    grade_cell,
    notebook_of,
    prose,
    written_cells,
)
from seqlab.reports.feedback import exercise_text
from seqlab.reports.listing import code_of

SHOWN_CHARACTERS = 50_000  # Of one cell.
_CELL = re.compile(rf"(?m)^{CELL}\d+\n")
_OFFERED = re.compile(r"(?m)^# (%run experiment\.py|export\(\))$")  # The cells that a student may choose to run.


def graded_notebook(shown: Result, submission: Submission, manifest: Manifest) -> NotebookNode:
    """`shown` is the result as a student may see it."""
    code, other = _student_code(submission, manifest)
    submitted = code_of(submission)
    outcomes = {outcome.name: outcome for outcome in shown.exercises}
    cells = [prose(f"# {manifest.title}")]
    if shown.notices:
        cells.append(prose(_verbatim(_clean("\n".join(shown.notices)))))
    for exercise in manifest.exercises:
        outcome, cell = outcomes[exercise.name], grade_cell(exercise)
        # nbgrader gives full marks for any final value but a plain number from 0 to the maximum.
        score = float(min(outcome.score, exercise.points))
        cell.outputs = [
            new_output("stream", name="stdout", text=_clean(exercise_text(outcome, shown, submitted))),
            new_output("execute_result", {"text/plain": repr(score)}, execution_count=None),
        ]
        cells += [answer_cell(exercise, _clean(code[exercise.name]) or f"# No def of {exercise.name} was found."), cell]
    for question in manifest.written:
        answer = _clean(submission.answers.get(question.name, ""))
        # A heading of just the name would take the HTML id by which formgrader finds the box for the mark.
        text = _verbatim(answer) + _pictures_in(answer, submission) if answer else UNANSWERED
        cells += written_cells(question, f"Question: {question.name}", text)
        if not answer and not submission.problem:
            cells[-1].metadata.nbgrader.checksum = compute_checksum(cells[-1])  # nbgrader's sign of "No response".
            cells[-1].metadata.nbgrader.cell_type = "markdown"
    if other:
        cells += [prose("## The rest of the code"), *(new_code_cell(_clean(text)) for text in other)]
    return notebook_of(cells)


def _pictures_in(answer: str, submission: Submission) -> str:
    """Intake has checked that each is a picture, and named it for its kind."""
    text = ""
    for name in dict.fromkeys(picture_targets(answer)):
        if name in submission.papers and (kind := PICTURE.search(name)):
            encoded = base64.b64encode(submission.papers[name]).decode()
            text += f"\n\n![picture](data:image/{kind[1].lower()};base64,{encoded})"
    return text


def _student_code(submission: Submission, manifest: Manifest) -> tuple[dict[str, str], list[str]]:
    """The definitions of each exercise, and what is left of each file. This is only for people to read."""
    definitions: dict[str, list[str]] = {exercise.name: [] for exercise in manifest.exercises}
    other = []
    for source in dict.fromkeys(submission.modules.values()):
        cells = [cell for cell in _CELL.split(with_unix_lines(source.text)) if not cell.startswith(SETUP_TITLE)]
        text = _OFFERED.sub("", "".join(cells))
        lines = text.split("\n")
        for block in find_blocks(text):
            if block.is_definition and block.name in definitions:
                definitions[block.name].append(block.text)
                lines[block.lines] = [""] * len(lines[block.lines])
        rest = "\n".join(lines).strip("\n")
        if rest.strip():
            other.append(f"# {source.filename}\n" + re.sub(r"\n{4,}", "\n\n\n", rest))
    return {name: "\n\n\n".join(texts) for name, texts in definitions.items()}, other


def _verbatim(text: str) -> str:
    """Markdown that shows a student's text as it is, and wraps it. No sign is left for Markdown or MathJax to read."""
    escaped = re.sub(r"[^\w .,]|_", lambda sign: f"&#{ord(sign[0])};", text)
    return f'<pre style="white-space: pre-wrap; overflow-wrap: anywhere; word-break: normal">{escaped}</pre>'


def _clean(text: str) -> str:
    """Text without control characters, which nbconvert would read as terminal codes, and of a bounded length."""
    text = tame(text).strip()
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}\n[The rest is not shown.]"
