"""A report as lines of text. It fits one screen, with one failure, unless it was asked for everything."""

import math
import re
import shutil
import textwrap
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from seqcheck.core.errors import Broken
from seqcheck.core.picture import Picture
from seqcheck.core.suite import total
from seqcheck.core.text import tame
from seqcheck.explain.explanation import MOST_LINES
from seqcheck.runner.report import Progress, Report
from seqcheck.views.svg import page

StyledLine = tuple[str, str]  # Text, and its colour or style.
_NOTICES = 10
# What one screen has room for beside a failure, and the least that a failure gets.
_FEW_ROWS, _FEW_NOTICES, _FEW_LINES = 3, 2, 8
_SEARCH_LINES, _LAST_LINES = 2 + MOST_LINES, 2  # What a search adds; and how to ask for more, and the prompt.
_LONG_INPUT = 11  # Lines. One that is cut cannot be run, so a shorter one stays whole even if its start scrolls away.
_WORDS = {
    "passed": ("passed", "green"),
    "failed": ("failed", "red"),
    "missing": ("not written", ""),
    "error": ("did not run", "red"),
    "timeout": ("too slow", "red"),
    "not run": ("not all run", ""),
}
_HOW_SURE = {
    "repair": "Probably here, or earlier: a small change gets all the small examples right.",
    "checkpoint": "Possibly here: its values are right up to about this point.",
    "exception": "It raises here, or makes the value that does. The cause may be earlier.",
    "timeout": "It keeps running here.",
}


def verdict(progress: Progress) -> StyledLine:
    if progress.status == "waiting":
        return f"needs {progress.waits_for}", "yellow"
    if progress.status == "passed" and progress.hint:
        return "passed, but see the hint", "yellow"
    if progress.status == "passed" and progress.example:
        return "passed, but see the example", "yellow"
    if progress.status == "passed" and not progress.max_score:
        return "only hidden tests can judge it", ""
    return _WORDS[progress.status]


def points_sentences(report: Report, shown: list[Progress]) -> list[str]:
    checks = [check for progress in shown for check in progress.checks]
    earned = total(check.points for check in checks if check.status == "passed")
    visible = total(check.points for check in checks)
    hidden = total([*(report.manifest.exercise(progress.name).points for progress in shown), -visible])
    written = total(question.points for question in report.manifest.written if not report.only)
    rest = f"This is not your final grade: hidden tests remain, worth {hidden:g} more points."
    marked = f" Written answers are worth {written:g}." if written else ""
    if report.hidden:
        return [f"All tests: {earned:g} of {visible:g} points.", marked.strip()]
    return [f"Visible tests: {earned:g} of {visible:g} points.", rest + marked]


def points_lines(report: Report, shown: list[Progress]) -> list[StyledLine]:
    earned, rest = points_sentences(report, shown)
    return [*_rows(shown), ("", ""), (earned, "bold"), (rest, "")]


def _rows(shown: list[Progress]) -> list[StyledLine]:
    width = max(len(progress.name) for progress in shown)
    lines = []
    for progress in shown:
        words, colour = verdict(progress)
        lines.append((f"  {progress.name:{width}}  {progress.score:5.2f} / {progress.max_score:5.2f}  {words}", colour))
    return lines


def failure_text(progress: Progress) -> str:
    check = progress.failure
    if check is None:
        return ""
    return check.text if check.status in ("missing", "waiting") else f"{check.title}\n{check.text}"


def next_step(report: Report) -> str:
    first = report.first
    if first is None:
        return ""
    later = [p.name for p in report.shown if p.failure and p.status != "missing" and p is not first]
    built = [n for n in later if first.name in [*report.wrong_prerequisites(n), report.exercises[n].waits_for]]
    reason = f": {', '.join(built)} {'builds' if len(built) == 1 else 'build'} on it" if built else ""
    return f"{'Write' if first.status == 'missing' else 'Fix'} {first.name} first{reason}."


def notices(report: Report) -> list[str]:
    most = _NOTICES if report.everything else _FEW_NOTICES
    more = len(report.notices) - most
    return report.notices[:most] + ([f"... and {more} more."] if more > 0 else [])


def progress_bar(report: Report) -> str:
    """A sign for each exercise: # if it passes, x if it is wrong, and - if it is still to do."""
    signs = "".join("x" if each.wrong else "#" if each.status == "passed" else "-" for each in report.shown)
    return f"[{signs}] {signs.count('#')} of {len(signs)} pass"


def report_lines(report: Report) -> list[StyledLine]:
    """The report up to the search for faulty lines."""
    if report.broken:
        return [(f"The check could not be made. {report.broken}", "red")]
    lines = [] if report.only else [(f"{report.manifest.title}  {progress_bar(report)}", "bold")]
    wrong = [progress for progress in report.shown if progress.wrong]
    if wrong and not report.everything:
        rows = report.shown if len(report.shown) <= _FEW_ROWS else wrong[:1]
        earned, _ = points_sentences(report, report.shown)
        lines += [*_rows(rows), (f"{earned} Hidden tests remain.", "bold")]
    else:
        lines += points_lines(report, report.shown)
    lines += notice_lines(report)
    if report.first:
        lines += [("", ""), (next_step(report), "bold")]
    return lines + failure_lines(report, lines[-1:])


def notice_lines(report: Report) -> list[StyledLine]:
    return [(notice, "yellow") for notice in notices(report)]


def failure_lines(report: Report, beside: list[StyledLine]) -> list[StyledLine]:
    """What goes wrong, with the hints that no search can improve.

    The failure is shortened to share the screen with all that follows it, and with the lines `beside`.
    """
    first, lines = report.first, list[StyledLine]()
    if first and not report.everything:
        has_to_be_the_test = not first.example or bool(first.failure and first.failure.printed)
        text = failure_text(first) if has_to_be_the_test else first.example
        others = _height(text for text, _ in beside + _hint_lines(first)) + _LAST_LINES + _SEARCH_LINES * first.searched
        room = max(shutil.get_terminal_size().lines - others, _FEW_LINES)
        lines += [(textwrap.indent(_shortened(text, room), "  "), "")]
    elif first and first.failure:
        lines += [(textwrap.indent(failure_text(first), "  "), "")]
    for progress in report.in_focus:
        if not progress.searched:
            lines += _hint_lines(progress)
        if report.everything and progress.example:
            lines += [("", ""), (f"A small input on which {progress.name} goes wrong:", "bold")]
            lines += [(textwrap.indent(progress.example, "  "), "")]
        if report.everything and progress.first_wrong:
            lines += [("", ""), ("What first goes wrong:", "bold"), (textwrap.indent(progress.first_wrong, "  "), "")]
    if any(progress.searched for progress in report.in_focus):
        lines += [("Looking for the faulty line ...", "dim")]
    return lines


def _height(texts: Iterable[str], indent: int = 0) -> int:
    """The rows that these take up in the terminal, which wraps long lines."""
    width = shutil.get_terminal_size().columns
    return sum(math.ceil((indent + len(line)) / width) or 1 for text in texts for line in text.split("\n"))


def _shortened(text: str, room: int) -> str:
    """Shorten a failure by what matters least: imports and empty lines, the end of a note, the start of the input."""
    if _height([text], indent=2) <= room:
        return text
    text = re.sub(r"(?m)^(run: +)(?:\s*(?:from \S+ )?import .*\n)+\s*", r"\1", text)
    parts = [[line for line in part.splitlines() if line.strip()] for part in re.split(r"\n(?=\S)", text)]
    inputs = [part for part in parts if part[0].startswith("run:") and len(part) > _LONG_INPUT]
    others = sorted((part for part in parts if not part[0].startswith("run:")), key=len, reverse=True)
    for part in others + inputs:
        while len(part) > 2 and _height(chain(*parts), indent=2) > room:
            if part in inputs:
                part[:2] = [f"{'run:':10}..."]
            else:
                part[-2:] = [f"{'':10}..."]
    return "\n".join(chain(*parts))


def _hint_lines(progress: Progress) -> list[StyledLine]:
    return [(f"Hint for {progress.name}: {progress.hint.strip()}", "cyan")] if progress.hint else []


def pointer_text(progress: Progress) -> str:
    """The lines to look at, and how sure that is."""
    if progress.evidence is None:
        return ""
    spots = [f"{spot.name}: {spot.code}" for spot in progress.spots]
    return "\n".join([_HOW_SURE[progress.evidence], *(f"  {spot}" for spot in spots)])


def search_lines(report: Report) -> list[StyledLine]:
    """What follows `report_lines` once the search has ended."""
    lines = []
    for progress in (progress for progress in report.in_focus if progress.searched):
        lines += _hint_lines(progress)
        if text := pointer_text(progress):
            lines += [(f"Where to look in {progress.name}:", "bold")] if report.everything else []
            lines += [(textwrap.indent(text, "  "), "")]
    if any(p.example for p in report.in_focus) and not any(progress.spots for progress in report.in_focus):
        lines += [("No line stands out. Follow the small input through your code by hand.", "")]
    return lines


def more_on_request(report: Report, everything: str, hint: str, show: str) -> list[StyledLine]:
    """How to ask for the rest. Each way has {} for the exercise's name."""
    first = report.first
    if report.broken or report.everything or first is None:
        return []
    ways = [everything] * first.wrong + [hint] + [show] * (first.wrong and first.can_be_drawn)
    return [(f"For more: {', '.join(way.format(first.name) for way in ways)}", "dim")]


def pictures_of(report: Report) -> tuple[list[Picture], str]:
    """Of the exercise that was to be drawn: its first run and the first that goes wrong, and why any is lacking."""
    if report.broken:
        raise Broken(report.broken)
    (progress,) = report.shown
    wrong = [run for run in progress.drawn if not run.is_right]
    runs = progress.drawn[:1] + [run for run in wrong[:1] if run is not progress.drawn[0]]
    problem = next((run.problem for run in runs if run.problem), progress.hint)
    return [picture for run in runs for picture in run.pictures], problem


def write_pictures(report: Report, folder: Path) -> list[StyledLine]:
    """Write the page of the exercise that was to be drawn, if there is anything to see. Returns what to say."""
    (pictures, problem), path = pictures_of(report), folder / f"show-{report.only}.html"
    if not pictures:
        return [(f"There is nothing to draw yet. {problem}", "yellow")]
    path.write_text(page(f"Your run of {report.only}", pictures), "utf-8")
    return [*[(problem, "yellow")] * bool(problem), (f"Open this page in a browser: {path.resolve()}", "")]


def print_lines(lines: list[StyledLine], clear: bool = False) -> None:
    try:
        from rich.console import Console
    except ImportError:  # The report may be the one that says what to install.
        print("".join(f"{tame(text)}\n" for text, _ in lines), end="", flush=True)
    else:
        console = Console(soft_wrap=True, markup=False, highlight=False, emoji=False)
        if clear:
            console.clear()
        for text, style in lines:
            console.print(tame(text), style=style)
