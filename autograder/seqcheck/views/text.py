"""A report as lines of text: the points, the first failure and the hints."""

import textwrap

from seqcheck.core.suite import total
from seqcheck.core.text import tame
from seqcheck.runner.report import Progress, Report

Line = tuple[str, str]  # Text, and its colour or style.
_NOTICES = 10
_WORDS = {
    "passed": ("passed", "green"),
    "failed": ("failed", "red"),
    "missing": ("not written", ""),
    "error": ("did not run", "red"),
    "timeout": ("too slow", "red"),
    "not run": ("not all run", ""),
}
_HOW_SURE = {
    "repair": "Probably here: a small change gets all the small examples right. The cause may also be an earlier line.",
    "checkpoint": "Possibly here: its values are right up to about this point.",
    "exception": "It raises here, or makes the value that does. The cause may be earlier.",
    "timeout": "It keeps running here.",
}


def verdict(progress: Progress) -> Line:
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
    return [f"Visible tests: {earned:g} of {visible:g} points.", rest + marked]


def points_lines(report: Report, shown: list[Progress]) -> list[Line]:
    width = max(len(progress.name) for progress in shown)
    lines = []
    for progress in shown:
        words, colour = verdict(progress)
        lines.append((f"  {progress.name:{width}}  {progress.score:5.2f} / {progress.max_score:5.2f}  {words}", colour))
    earned, rest = points_sentences(report, shown)
    return [*lines, ("", ""), (earned, "bold"), (rest, "")]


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
    more = len(report.notices) - _NOTICES
    return report.notices[:_NOTICES] + ([f"... and {more} more."] if more > 0 else [])


def report_lines(report: Report) -> list[Line]:
    """The whole report, safe to print."""
    if report.broken:
        return [(tame(f"The check could not be made. {report.broken}"), "red")]
    lines = [*([] if report.only else [(report.manifest.title, "bold")]), *points_lines(report, report.shown)]
    if report.notices:
        lines += [("", ""), *((notice, "yellow") for notice in notices(report))]
    first = report.first
    if first:
        lines += [("", ""), (next_step(report), "bold")]
        lines += [(textwrap.indent(failure_text(first), "  "), "")] if first.failure else []
    for progress in report.in_focus:
        if not progress.searched:  # The search may find a better hint.
            lines += _hint_lines(progress)
        if progress.example and (progress is first or not progress.failure):
            lines += [("", ""), (f"A small input on which {progress.name} goes wrong:", "bold")]
            lines += [(textwrap.indent(progress.example, "  "), "")]
        if progress.first_wrong and progress is first:
            lines += [("", ""), ("What first goes wrong:", "bold"), (textwrap.indent(progress.first_wrong, "  "), "")]
    if any(progress.searched for progress in report.in_focus):
        lines += [("", ""), ("Looking for the faulty line ...", "dim")]
    return [(tame(text), style) for text, style in lines]


def _hint_lines(progress: Progress) -> list[Line]:
    return [("", ""), (f"Hint for {progress.name}: {progress.hint.strip()}", "cyan")] if progress.hint else []


def pointer_text(progress: Progress) -> str:
    """The lines to look at, and how sure that is."""
    if progress.evidence is None:
        return ""
    spots = [f"{spot.name}: {spot.code}" for spot in progress.spots]
    return "\n".join([_HOW_SURE[progress.evidence], *(f"  {spot}" for spot in spots)])


def search_lines(report: Report) -> list[Line]:
    """What follows `report_lines` once the search has ended."""
    lines = []
    for progress in (progress for progress in report.in_focus if progress.searched):
        lines += _hint_lines(progress)
        if text := pointer_text(progress):
            lines += [("", ""), (f"Where to look in {progress.name}:", "bold"), (textwrap.indent(text, "  "), "")]
    if any(p.example for p in report.in_focus) and not any(progress.spots for progress in report.in_focus):
        lines += [("No line stands out. Follow the small input through your code by hand.", "")]
    return [(tame(text), style) for text, style in lines]
