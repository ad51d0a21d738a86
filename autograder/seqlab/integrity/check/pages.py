"""The three files of a check: the sheets, the key, and a table for the marks."""

import csv
import io
import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup, escape

from seqcheck.core.text import one_line, spell_out
from seqlab.core.errors import UserError
from seqlab.core.files import write_atomically
from seqlab.core.sheets import defuse, read_sheet
from seqlab.core.templates import templates
from seqlab.course.tailoring import CHECK
from seqlab.grading.own_code import OwnCode
from seqlab.integrity.check.sheets import Check

_TOKEN = re.compile(r"\w+|[<>=!+-]=?|.", re.DOTALL)
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]


@dataclass(frozen=True)
class Files:
    sheets: Path
    key: Path
    marks: Path


def write_check(out: Path, check: Check) -> Files:
    """Sheets may have been printed, so no key is ever written over: other sheets get other files, and say so."""
    stem = "check" if check.sitting == 1 else f"check-{check.sitting}"
    for version in itertools.count(1):
        prefix = stem if version == 1 else f"{stem}-v{version}"
        files = Files(out / f"{prefix}-sheets.html", out / f"{prefix}-key.html", out / f"{stem}-marks.csv")
        names = {files.key: "check-key.html", files.sheets: "check-sheets.html"}
        pages = {
            path: templates.get_template(name).render(_HELPERS, check=check, version=version).encode(errors="replace")
            for path, name in names.items()
        }
        if all(not path.exists() or path.read_bytes() == page for path, page in pages.items()):
            break
    if version > 1:
        check.warnings.append(
            f"These sheets differ from earlier ones, whose files are kept. They say 'version {version}'."
        )
    for path, page in pages.items():
        write_atomically(path, page)
    if _is_in_use(files.marks):
        check.warnings.append(f"{files.marks} has been filled in, so it is left as it is.")
    else:
        write_atomically(files.marks, _blank_marks(check))
    return files


def _blank_marks(check: Check) -> str:
    """In the columns of the adjustments."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["student", "assignment", "item", "value", "comment"])
    table.writerows([defuse(sheet.sitter.student), check.assignment.name, CHECK, "", ""] for sheet in check.sheets)
    return text.getvalue()


def _is_in_use(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        table = read_sheet(path, lambda cells: "value" in cells, "a column called value")
    except UserError:
        return True
    printed = {table.column(name) for name in ("student", "assignment", "item")}
    return any(cell for row in table.rows for column, cell in enumerate(row.cells) if column not in printed)


def _prose(text: str) -> Markup:
    """An author's text, in which backticks mark code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _call(code: OwnCode) -> str:
    lines = [line for line in code.call.splitlines() if not line.startswith(("import ", "from "))]
    return "\n".join(lines).strip()


def _changed_line(code: OwnCode) -> Markup:
    """The new line, with a box round what differs."""
    old, new = (_TOKEN.findall(line.strip()) for line in (code.listing[code.change.line - 1], code.change.text))
    boxed = Markup('<span class="changed">{}</span>')
    pairs = itertools.zip_longest(new, old[: len(new)])
    return Markup().join(spell_out(own) if own == other else boxed.format(spell_out(own)) for own, other in pairs)


def _when(code: OwnCode) -> str:
    holds, visit = code.holds, len(code.holds.history)
    time = f"the {_ORDINALS[visit - 1]} time" if visit <= len(_ORDINALS) else f"time number {visit}"
    return f"just after the statement at line {holds.line} has run" + (f" for {time}" if holds.repeats else "")


_HELPERS = {
    "prose": _prose,
    "show": spell_out,
    "one_line": one_line,
    "call": _call,
    "when": _when,
    "changed_line": _changed_line,
}
