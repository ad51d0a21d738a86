"""The notebook that formgrader and the feedback show. It is built afresh: only text comes from the student."""

import re

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output
from nbgrader.utils import compute_checksum

from seqcheck.core.manifest import Manifest
from seqcheck.core.text import tame
from seqlab.core.result import Result
from seqlab.intake.submission import Submission
from seqlab.platforms.nbgrader.cells import (
    UNANSWERED,
    answer_cell,
    grade_cell,
    notebook_of,
    prose,
    verbatim,
    written_cells,
)
from seqlab.platforms.nbgrader.notebook import SETUP_TITLE
from seqlab.reports.feedback import exercise_text

SHOWN_CHARACTERS = 50_000  # Of one cell.
_CELL = re.compile(r"(?m)^# %% cell \d+\n")
_CHECK = re.compile(r'(?m)^(check\("\w+"\)|# %run experiment\.py|# export\(\))$')
_STATEMENT = re.compile(r"(?m)^(?:@.*\n)*(?![\s)\]}])(?:(?:def|class)\s+(\w+))?.*\n(?:(?:[ \t)\]}].*)?\n)*")


def graded_notebook(shown: Result, submission: Submission, manifest: Manifest) -> NotebookNode:
    """`shown` is the result as a student may see it."""
    code, other = _student_code(submission, manifest)
    outcomes = {outcome.name: outcome for outcome in shown.exercises}
    cells = [prose(f"# {manifest.title}")]
    if shown.notices:
        cells.append(prose(verbatim(_clean("\n".join(shown.notices)))))
    for exercise in manifest.exercises:
        outcome, cell = outcomes[exercise.name], grade_cell(exercise)
        # nbgrader gives full marks for any final value but a plain number from 0 to the maximum.
        score = float(min(outcome.score, exercise.points))
        cell.outputs = [
            new_output("stream", name="stdout", text=_clean(exercise_text(outcome))),
            new_output("execute_result", {"text/plain": repr(score)}, execution_count=None),
        ]
        cells += [answer_cell(exercise, _clean(code[exercise.name]) or f"# No def of {exercise.name} was found."), cell]
    for question in manifest.written:
        answer = _clean(submission.answers.get(question.name, ""))
        # A heading of just the name would take the HTML id by which formgrader finds the box for the mark.
        cells += written_cells(question, f"Question: {question.name}", verbatim(answer) if answer else UNANSWERED)
        if not answer and not submission.problem:
            cells[-1].metadata.nbgrader.checksum = compute_checksum(cells[-1])  # nbgrader's sign of "No response".
            cells[-1].metadata.nbgrader.cell_type = "markdown"
    if other:
        cells += [prose("## The rest of the code"), *(new_code_cell(_clean(text)) for text in other)]
    return notebook_of(cells)


def _student_code(submission: Submission, manifest: Manifest) -> tuple[dict[str, str], list[str]]:
    """The definitions of each exercise, and what is left of each file. This is only for people to read."""
    code, other = {exercise.name: "" for exercise in manifest.exercises}, []
    for source in dict.fromkeys(submission.modules.values()):
        cells = [cell for cell in _CELL.split(source.text) if not cell.startswith(SETUP_TITLE)]
        rest = ""
        for statement in _STATEMENT.finditer(_CHECK.sub("", "".join(cells))[: 10 * SHOWN_CHARACTERS] + "\n"):
            if statement[1] in code:
                code[statement[1]] += statement[0]
            else:
                rest += statement[0]
        if rest.strip():
            other.append(f"# {source.filename}\n" + re.sub(r"\n{4,}", "\n\n\n", rest))
    return code, other


def _clean(text: str) -> str:
    """Text without control characters, which nbconvert would read as terminal codes, and of a bounded length."""
    text = tame(text).strip()
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}\n[The rest is not shown.]"
