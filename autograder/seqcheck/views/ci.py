"""A report for a CI service: JUnit XML, and GitHub's job summary and annotations."""

import html
import os
from pathlib import Path
from xml.etree import ElementTree

from seqcheck.core.text import shorten, tame
from seqcheck.runner.report import Progress, Report
from seqcheck.views.text import failure_text, next_step, notices, pointer_text, points_sentences, verdict

_ANNOTATIONS = 9  # Of each level. GitHub shows 10 for a step, and adds an error of its own when the step fails.
_MESSAGE = 4000  # Characters. GitHub cuts an annotation at 4,096.
_SUMMARY = 900_000  # Bytes. GitHub drops a summary of over 1 MiB.


def junit(report: Report) -> bytes:
    root = ElementTree.Element("testsuites", name=tame(report.manifest.title))
    if report.broken:
        suite = ElementTree.SubElement(root, "testsuite", name="seqcheck")
        case = ElementTree.SubElement(suite, "testcase", classname="seqcheck", name="The tests can be run")
        ElementTree.SubElement(case, "error", message="The check could not be made").text = tame(report.broken)
    for progress in [] if report.broken else report.shown:
        suite = ElementTree.SubElement(root, "testsuite", name=progress.name)
        properties = ElementTree.SubElement(suite, "properties")
        for name, value in [("score", progress.score), ("max_score", progress.max_score)]:
            ElementTree.SubElement(properties, "property", name=name, value=f"{value:g}")
        titles = [check.title for check in progress.checks]
        for check in progress.checks:
            name = check.title if titles.count(check.title) == 1 else f"{check.title} ({check.id})"
            case = ElementTree.SubElement(suite, "testcase", classname=progress.name, name=tame(name))
            if progress.place:
                case.set("file", tame(Path(progress.place[0]).name))
            if check.status != "passed":
                kind = "error" if check.status in ("error", "timeout") else "failure"
                ElementTree.SubElement(case, kind, message=check.status).text = tame(_with_hint(check.text, progress))
    for element in [root, *root]:
        for name, tag in [("tests", "testcase"), ("failures", "failure"), ("errors", "error")]:
            element.set(name, str(len(list(element.iter(tag)))))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)


def annotations(report: Report, workspace: Path) -> list[str]:
    """Workflow commands: errors on wrong functions, and warnings on those that only have a hint."""
    if report.broken:
        return [_command("error", report.broken, title="The check could not be made")]
    errors = sorted((p for p in report.shown if p.wrong and p.failure), key=lambda p: p is not report.first)
    warnings = [progress for progress in report.shown if progress.wrong and not progress.failure]
    lines = []
    for level, group in [("error", errors), ("warning", warnings)]:
        for progress in group[:_ANNOTATIONS]:
            where = {}
            in_modules = [(spot.filename, spot.line) for spot in progress.spots if spot.filename.endswith(".py")]
            if (place := next(iter(in_modules), progress.place)) and Path(place[0]).is_relative_to(workspace):
                where = {"file": Path(place[0]).relative_to(workspace).as_posix(), "line": place[1]}
            text = _with_hint(shorten(failure_text(progress), _MESSAGE // 2), progress)
            lines.append(_command(level, text, title=f"{progress.name}: {verdict(progress)[0]}", **where))
    return [*lines, _command("notice", " ".join(points_sentences(report, report.shown)), title="Points")]


def job_summary(report: Report) -> str:
    """Markdown. Whatever a student's code may have written is escaped, inside `<pre>`, where Markdown is off."""
    parts = [f"## {html.escape(report.manifest.title)}"]
    if report.broken:
        return "\n\n".join([*parts, "The check could not be made.", _pre(report.broken), ""])
    earned, rest = points_sentences(report, report.shown)
    rows = [f"| `{p.name}` | {p.score:g} of {p.max_score:g} | {verdict(p)[0]} |" for p in report.shown]
    parts += [f"**{earned}** {rest}", "\n".join(["| Exercise | Visible points | |", "|---|--:|---|", *rows])]
    parts += [next_step(report), _pre("\n".join(notices(report))) if report.notices else ""]
    for progress in report.shown:
        if progress.wrong:
            section = [f"### `{progress.name}`", _pre(failure_text(progress)) if progress.failure else ""]
            section += [f"<p><b>Hint:</b> {html.escape(' '.join(progress.hint.split()))}</p>" if progress.hint else ""]
            section += [_pre(text) for text in (progress.example, progress.first_wrong, pointer_text(progress)) if text]
            if len("".join(parts + section).encode()) < _SUMMARY:
                parts += section
    return "\n\n".join(filter(None, parts)) + "\n"


def tell_github(report: Report, folder: Path) -> None:
    print("\n".join(annotations(report, Path(os.environ.get("GITHUB_WORKSPACE") or folder).resolve())))
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(job_summary(report))


def _with_hint(text: str, progress: Progress) -> str:
    hint = f"Hint: {progress.hint}" if progress.hint else ""
    example = f"A small input that goes wrong:\n{progress.example}" if progress.example else ""
    return "\n".join(filter(None, [text, pointer_text(progress), hint, example]))


def _pre(text: str) -> str:
    return f"<pre>{html.escape(shorten(tame(text), 10_000))}</pre>"


def _command(level: str, message: str, **properties: object) -> str:
    def escape(text: str) -> str:
        return tame(text)[:_MESSAGE].replace("%", "%25").replace("\n", "%0A")

    pairs = (f"{key}={escape(str(value)).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items())
    return f"::{level} {','.join(pairs)}::{escape(message)}"
