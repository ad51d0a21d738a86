"""`seqlab export`: the files that an instructor uploads to Canvas or Moodle."""

import re
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from seqlab.core.errors import UserError
from seqlab.core.files import replacing, write_atomically
from seqlab.marks.graded import Graded
from seqlab.marks.roster import Roster
from seqlab.platforms import moodle
from seqlab.platforms.canvas.reupload import reupload_files
from seqlab.platforms.cells import Filler, Notes, fillers_for, remarks_of, worksheets_own
from seqlab.runs.store import open_graded

_ZIP_COMMENT = b"seqlab feedback, format 1"


def fill(
    results: Sequence[Path],
    gradebook: Path,
    out: Path | None,
    columns: Sequence[str] = (),
    cap: bool = False,
    feedback: Path | None = None,
) -> list[str]:
    """Write `out`, the gradebook with the totals, and `feedback`, the zip. Returns what the instructor should know."""
    _check_targets(gradebook, out, feedback)
    with open_graded(results) as assignments:
        warnings = [warning for graded in assignments for warning in graded.warnings]
        return _send(assignments, gradebook, out, columns, cap, feedback) + list(dict.fromkeys(warnings))


def _send(
    assignments: list[Graded],
    gradebook: Path,
    out: Path | None,
    columns: Sequence[str],
    cap: bool,
    feedback: Path | None,
) -> list[str]:
    roster = Roster(gradebook)
    is_moodle = "moodle" in roster.kinds
    if len(assignments) > 1 and is_moodle:
        assignments = [worksheets_own(assignments, roster)]
    if feedback and len(assignments) > 1:
        raise UserError("A zip of feedback is for one assignment. Name only its folder.")
    if feedback and not is_moodle and "canvas" not in roster.kinds:
        raise UserError(f"--feedback needs a Canvas gradebook or a Moodle worksheet, and {gradebook} is neither.")
    fillers = fillers_for(roster, assignments, columns, cap) if out or is_moodle else []
    lines = [line for filler in fillers for line in _fill(filler, out, bool(feedback and is_moodle))] if out else []
    if feedback:
        lines += _for_moodle(fillers[0], feedback) if is_moodle else _for_canvas(assignments[0], roster, feedback)
    if out:
        write_atomically(out, roster.sheet.text())
        lines += _about_formulas(roster)
        for graded in assignments:
            graded.note_sent(out.name)
    return lines


def _check_targets(gradebook: Path, out: Path | None, feedback: Path | None) -> None:
    if not out and not feedback:
        raise UserError("Give --out for the grades, --feedback for the feedback, or both.")
    if out and (out.is_dir() or (out.exists() and gradebook.exists() and out.samefile(gradebook))):
        raise UserError(f"--out must name a new file, so that {gradebook} stays as it was.")
    if out and out.suffix.lower() in (".xlsx", ".zip"):
        raise UserError("Canvas and Moodle take grades as CSV. Give --out a name that ends in .csv.")
    if feedback and feedback.suffix.lower() != ".zip":
        raise UserError("Give --feedback a name that ends in .zip.")
    if feedback and feedback.exists() and not _is_feedback(feedback):
        raise UserError(f"{feedback} is there already, and is no feedback from seqlab. Choose another name.")


def _is_feedback(path: Path) -> bool:
    """The download of the hand-ins is a zip too, and must not be lost."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _ZIP_COMMENT
    except (zipfile.BadZipFile, OSError):
        return False


def _fill(filler: Filler, out: Path, with_comments: bool) -> list[str]:
    sheet, grades = filler.sheet, filler.grades()
    for person, grade in grades.items():
        sheet.put(filler.roster.rows[person], filler.index, grade)
    if with_comments:
        moodle.add_comments(filler, list(grades))
    count = f"{len(grades)} of {len(filler.roster.people)} students"
    return [f"Filled '{sheet.header[filler.index]}' for {count} in {out}.", *filler.remarks()]


def _about_formulas(roster: Roster) -> list[str]:
    rows = [row for row in roster.sheet.rows if any(re.match(r"[=@]|[+-].*[(|]", cell) for cell in row.cells)]
    lines = ", ".join(str(row.line) for row in rows)
    warning = f"Upload the file without opening it: the export already held text like a formula, on line: {lines}."
    return [warning] if rows else []


def _for_moodle(filler: Filler, path: Path) -> list[str]:
    count = _write_zip(path, moodle.feedback_files(filler), "Nobody on the worksheet has a feedback page.")
    return [
        f"Wrote feedback for {count} of {len(filler.roster.people)} students in {path}. "
        "In Moodle, choose 'Upload multiple feedback files in a zip'."
    ]


def _for_canvas(graded: Graded, roster: Roster, path: Path) -> list[str]:
    notes = Notes(list)
    nothing = (
        f"No hand-in in {graded.folder} is a file from Canvas that feedback could take the place of. Grade Canvas's "
        "own download with this seqlab, or use 'seqlab canvas post'."
    )
    count = _write_zip(path, reupload_files(graded, roster, notes), nothing)
    return [
        f"Wrote feedback for {count} hand-in{'s' * (count != 1)} in {path}. "
        "In Canvas, choose 'Re-Upload Submissions', once: each upload adds a comment.",
        *remarks_of(notes),
    ]


def _write_zip(path: Path, files: Iterable[tuple[str, bytes]], if_empty: str) -> int:
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = _ZIP_COMMENT
        for name, content in files:
            archive.writestr(name, content)
        if not (count := len(archive.namelist())):
            raise UserError(if_empty)
    return count
