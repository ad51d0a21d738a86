"""What the commands print. Text from students goes through `say` or `safe`, and so stays text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from seqcheck.core.text import tame
from seqlab.core.errors import some
from seqlab.core.numbers import show_points
from seqlab.core.result import Result

if TYPE_CHECKING:
    from seqlab.authoring.verify import Proof
    from seqlab.runs.batch import RunResult
    from seqlab.runs.status import Stage

MAX_ROWS = 40
_out, _err = Console(highlight=False), Console(stderr=True, highlight=False)


def safe(text: str, style: str = "") -> Text:
    """No markup, no control characters, and nothing that GitHub Actions would take for a command."""
    return Text(tame(text), style)


def say(*lines: str, style: str = "", error: bool = False) -> None:
    for line in lines:
        (_err if error else _out).print(safe(line, style), soft_wrap=True)


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal; elsewhere, its last state."""
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=_err, refresh_per_second=4) as bar:
        task = bar.add_task(description, total=None, visible=False)
        yield lambda done, total: bar.update(task, completed=done, total=total, visible=True)


def show_run(run: "RunResult") -> None:
    graded, before = run.graded, run.before
    results = [result for result in graded.results if result.status != "fault"]
    if 0 < len(results) <= MAX_ROWS:
        table = Table("Student", f"Score / {show_points(results[0].max_score)}", "Total", "Remarks")
        table.columns[0].overflow = "fold"
        table.columns[1].justify = table.columns[2].justify = "right"
        for result in results:
            score = show_points(result.score) if result.has_score else ""
            total = "" if result.total is None else show_points(result.total)
            table.add_row(safe(result.student), score, total, safe(_remarks(result)))
        _out.print(table)
    say(_counts(results, run.run))
    pairs = [(before[result.student], result) for result in results if result.student in before]
    if rescored := [(old, new) for old, new in pairs if old.has_score and new.has_score and old.score != new.score]:
        say("Scores that changed (earlier results are in each student's history folder):")
        say(*(f"  {new.student}: {show_points(old.score)} -> {show_points(new.score)}" for old, new in rescored))
    if ruled := sum(old.key == new.key and old.total != new.total for old, new in pairs):
        say(f"Rulings, marks or due dates changed {ruled} total{'s' * (ruled > 1)}.")
    if flagged := sum(bool(result.flags) for result in results):
        say(f"{flagged} result{'s have' if flagged > 1 else ' has'} a flag for staff. See the report.", style="yellow")
    say(*graded.warnings, *graded.waiting, style="yellow")
    say(
        f"Grades:   {graded.folder / 'grades.csv'}",
        f"Report:   {graded.folder / 'report.html'}",
        f"Feedback: {graded.folder / '<student>' / 'feedback.html'}",
    )
    for fault in dict.fromkeys(graded.failures.values()):
        who = some([student for student, text in graded.failures.items() if text == fault])
        say(f"Grader fault, so no score for {who}: {fault}", style="red", error=True)


def _remarks(result: Result) -> str:
    if result.shown_status != "graded":
        return result.shown_status
    wrong = [exercise for exercise in result.exercises if exercise.status not in ("passed", "missing")]
    remarks = [f"{exercise.name}: {exercise.mistake or exercise.status}" for exercise in wrong]
    remarks = remarks if len(remarks) <= 3 else [*remarks[:2], f"{len(remarks) - 2} more failed"]
    if missing := sum(exercise.status == "missing" for exercise in result.exercises):
        remarks.append(f"{missing} not written")
    return "; ".join(remarks)


def _counts(results: list[Result], run: set[str]) -> str:
    present = [result for result in results if result.has_score]
    fresh = [result for result in present if (result.group if result.is_shared else result.student) in run]
    groups = sum(result.group_only for result in fresh)
    others = {
        "unchanged since the last run": len(present) - len(fresh),
        "unreadable": sum(result.status == "unreadable" for result in present),
        "handed in nothing": sum(result.shown_status == "absent" for result in results),
        "excused": sum(result.excused for result in results),
    }
    first = f"{len(fresh)} graded" + (f" ({groups} of them for a group as a whole)" if groups else "")
    return ", ".join([first, *(f"{count} {what}" for what, count in others.items() if count)]) + "."


def show_stage(stage: "Stage") -> None:
    say(stage.name, style="bold")
    if done := [step.text for step in stage.steps if not step.next]:
        say(f"  {' '.join(done)}")
    for step in stage.left:
        say(f"  {step.text}", style="yellow")
        say(f"    Next: {step.next}")
    say(*(f"  {warning}" for warning in stage.warnings), style="dim")


def show_proofs(name: str, proofs: "list[Proof]", problems: list[str]) -> None:
    table = Table("Exercise", "Points", "Tests", "Mistakes", "Diagnosed", "Alternatives", "", title=name)
    for proof in proofs:
        figures = [proof.tests, proof.mistakes, proof.diagnosed, proof.alternatives]
        verdict = Text("FAIL", "red") if proof.problems else Text("ok", "green")
        table.add_row(proof.exercise.name, show_points(proof.exercise.points), *map(str, figures), verdict)
    _out.print(table)
    say(*(f"{proof.exercise.name}, advice: {text}" for proof in proofs for text in proof.to_do), style="yellow")
    say(*(f"{proof.exercise.name}: {text}" for proof in proofs for text in proof.problems), *problems, style="red")
