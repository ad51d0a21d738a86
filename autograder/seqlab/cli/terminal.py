"""What the commands print. Text from students goes through `say` or `safe`, and so stays text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from seqcheck.core.text import tame
from seqlab.core.numbers import show_points

if TYPE_CHECKING:
    from seqlab.runs.batch import Outcome, Standing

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


def show_outcome(outcome: "Outcome", max_score: float, out: Path) -> None:
    rows = outcome.standings
    if 0 < len(rows) <= MAX_ROWS:
        table = Table("Student", f"Score / {show_points(max_score)}", "Total", "Remarks")
        table.columns[0].overflow = "fold"
        table.columns[1].justify = table.columns[2].justify = "right"
        for row in rows:
            score = "" if row.status == "absent" else show_points(row.score)
            table.add_row(
                safe(row.student), score, "" if row.total is None else show_points(row.total), safe(row.remarks)
            )
        _out.print(table)
    say(_counts(rows))
    present = [row for row in rows if row.status != "absent"]
    if changed := [row for row in present if row.before not in (None, row.score)]:
        say("Scores that changed (earlier results are in each student's history folder):")
        say(*(f"  {row.student}: {show_points(row.before or 0)} -> {show_points(row.score)}" for row in changed))
    if ruled := sum(row.total_changed and not row.regraded for row in rows):
        say(f"Rulings or due dates changed {ruled} total{'s' * (ruled > 1)}.")
    if flagged := sum(row.flagged for row in rows):
        say(f"{flagged} result{'s have' if flagged > 1 else ' has'} a flag for staff. See the report.", style="yellow")
    say(*outcome.warnings, style="yellow")
    say(
        f"Grades:   {out / 'grades.csv'}",
        f"Report:   {out / 'report.html'}",
        f"Feedback: {out / '<student>' / 'feedback.html'}",
    )
    for fault in dict.fromkeys(outcome.faults.values()):
        names = sorted(student for student, text in outcome.faults.items() if text == fault)
        who = ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")
        say(f"Grader fault, so no score for {who}: {fault}", style="red", error=True)


def _counts(rows: list["Standing"]) -> str:
    present = [row for row in rows if row.status != "absent"]
    graded, groups = sum(row.regraded for row in present), sum(row.regraded and row.group_only for row in present)
    others = {
        "unchanged since the last run": len(present) - graded,
        "unreadable": sum(row.status == "unreadable" for row in present),
        "handed in nothing": sum(row.status == "absent" and not row.excused for row in rows),
        "excused": sum(row.excused for row in rows),
    }
    first = f"{graded} graded" + (f" ({groups} of them for a group as a whole)" if groups else "")
    return ", ".join([first, *(f"{count} {what}" for what, count in others.items() if count)]) + "."
