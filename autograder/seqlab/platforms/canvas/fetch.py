"""`seqlab canvas fetch`: an assignment's hand-ins as a class folder, with their times and due dates."""

import re
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from seqcheck.core.text import one_line
from seqlab.core.errors import UserError
from seqlab.core.files import PARTIAL, write_atomically
from seqlab.intake import limits
from seqlab.intake.layouts import FETCHED, Fetched, FetchedStudent, earlier_run
from seqlab.platforms.canvas.client import Attachment, CanvasSubmission, Client, Refused

_NAME_BYTES, _FILE_BYTES = 60, 140


def fetch(client: Client, out: Path, advance: Callable[[int, int], None] = lambda *_: None) -> list[str]:
    """Write the class to `out`, and return the lines to print. A rerun downloads only what is not there."""
    before = earlier_run(out, FETCHED, Fetched, "canvas fetch")
    if before and before.address != client.address:
        raise UserError(f"{out} holds the hand-ins of {before.address}. Choose another --out.")
    assignment, everyone = client.assignment(), client.submissions()
    handed_in = {_student(submission): submission for submission in everyone if submission.submitted_at}
    if not handed_in:
        raise UserError(f"Nobody has handed in '{assignment.name}'.")
    record = Fetched(address=client.address, students={student: _entry(s) for student, s in handed_in.items()})
    replaced = before.files - record.files if before else set()
    for path in list(out.glob("*")):
        if path.name in replaced or path.name.endswith(PARTIAL):
            path.unlink()
    _save(record, out)
    downloaded = 0
    for done, (student, submission) in enumerate(handed_in.items(), 1):
        downloaded += _download(client, submission, record.students[student], out)
        advance(done, len(handed_in))
    record.complete = True
    _save(record, out)
    lines = [
        f"{len(handed_in)} of {len(everyone)} students have handed in '{assignment.name}'. "
        f"Downloaded {downloaded} new file{'s' * (downloaded != 1)} into {out}."
    ]
    return lines + [f"{student}: {flag}" for student, entry in record.students.items() for flag in entry.flags]


def _save(record: Fetched, out: Path) -> None:
    write_atomically(out / FETCHED, record.model_dump_json(indent=1) + "\n")


def _student(submission: CanvasSubmission) -> str:
    """The id that a download gives them too."""
    name = re.sub(r"\W", "", (submission.user.sortable_name or submission.user.name).lower())
    return f"{name.encode()[:_NAME_BYTES].decode(errors='ignore') or 'student'}_{submission.user_id}"


def _file_name(submission: CanvasSubmission, attachment: Attachment) -> str:
    """A long name keeps its end, which says what kind of file it is."""
    name = re.sub(r'[/\\:*?"<>|]', "_", one_line(attachment.display_name, 1000)).rstrip(". ") or "file"
    return f"{_student(submission)}_{attachment.id}_{name.encode()[-_FILE_BYTES:].decode(errors='ignore')}"


def _entry(submission: CanvasSubmission) -> FetchedStudent:
    assert submission.submitted_at
    group, due = submission.group, submission.cached_due_date
    flags = {
        "Canvas has a hand-in with no files, such as text or a link.": not submission.attachments,
        "Canvas has this student as excused. An 'excused' row would say so here too.": submission.excused,
        "Staff have marked this as missing in Canvas. It was graded all the same.": (
            submission.late_policy_status == "missing"
        ),
    }
    entry = FetchedStudent(
        name=submission.user.name,
        ids=submission.ids,
        files=[_file_name(submission, attachment) for attachment in submission.attachments],
        submitted_at=submission.submitted_at,
        due=due,
        group=f"{group.name or 'Group'} ({group.id})" if group.id else None,
        flags=[flag for flag, holds in flags.items() if holds],
    )
    _follow_staff_on_lateness(entry, submission)
    entry.due = entry.due and entry.due.replace(second=0, microsecond=0)  # 23:59:59 is no extension on 23:59.
    return entry


def _follow_staff_on_lateness(entry: FetchedStudent, submission: CanvasSubmission) -> None:
    """A status other than `late` waives lateness, whatever `seconds_late` says. With `late`, staff say how much."""
    status = submission.late_policy_status
    if status == "late" and entry.due:
        entry.submitted_at = entry.due + timedelta(seconds=submission.seconds_late or 0)
        entry.notices.append("Staff have set in Canvas how late this is, and its time here follows from that.")
    elif status == "late":
        entry.flags.append("Staff have marked this as late in Canvas, which has no due date. Add a 'submitted' row.")
    elif status or submission.custom_grade_status_id:
        entry.due = max(entry.submitted_at, entry.due or entry.submitted_at)


def _download(client: Client, submission: CanvasSubmission, entry: FetchedStudent, out: Path) -> int:
    """Canvas never changes a file that has an id, and a file appears here only once it is whole."""
    count = 0
    for attachment in submission.attachments:
        path = out / _file_name(submission, attachment)
        try:
            if not path.exists():
                client.download(attachment, path, limits.ARCHIVE_BYTES)
                count += 1
        except Refused as reason:
            entry.flags.append(f"{one_line(attachment.display_name)} was not fetched. {reason}")
        except UserError as error:
            raise UserError(f"{error} Run the command again to fetch the rest.") from None
    return count
