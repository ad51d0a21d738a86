"""`seqlab canvas post`: totals and feedback pages, through the API.

Each comment ends in a digest of what was sent. So Canvas is the record, even where its answer was lost.
"""

import csv
import hashlib
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from seqlab.core.errors import UserError
from seqlab.core.result import Result
from seqlab.core.sheets import show_number
from seqlab.intake.canvas import name_of_upload
from seqlab.marks.graded import FEEDBACK, Graded
from seqlab.marks.people import Person
from seqlab.marks.roster import Roster
from seqlab.platforms.canvas.client import Client, Refused
from seqlab.platforms.canvas.objects import CanvasAssignment, CanvasSubmission
from seqlab.platforms.cells import EXCUSED, Filler

_MARK = re.compile(r"\[seqlab ([0-9a-f]{12})\]")
_COLUMN = "Total (1)"


@dataclass
class Change:
    person: Person
    submission: CanvasSubmission
    grade: str  # A number, or `EXCUSED`.
    page: bytes | None

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.grade.encode() + b" " + (self.page or b"")).hexdigest()[:12]

    @property
    def was_sent(self) -> bool:
        comments = sorted(self.submission.submission_comments, key=lambda comment: comment.id)
        by_staff = [comment.comment or "" for comment in comments if comment.author_id != self.submission.user_id]
        return _MARK.findall(" ".join(by_staff))[-1:] == [self.digest]

    @property
    def grade_before(self) -> str:
        grade = self.submission.grade
        return EXCUSED if self.submission.excused else show_number(None if grade is None else round(grade, 2))

    def __str__(self) -> str:
        grade = f"{self.grade_before or 'no grade'} -> " * (self.grade_before != self.grade) + self.grade
        return f"  {self.person}: {grade}" + (", with the feedback page" if self.page else "")


@dataclass
class Plan:
    changes: list[Change]
    lines: list[str]  # The preview.


def plan(client: Client, graded: Graded, cap: bool = False) -> Plan:
    """What `send` would change. It only reads."""
    assignment = client.assignment()
    _require_points(assignment)
    submissions = {str(s.user_id): s for s in client.submissions("submission_comments", "submission_history")}
    _require_the_same_files(graded, list(submissions.values()), assignment)
    filler = Filler(_as_gradebook(assignment, list(submissions.values())), graded, _COLUMN, cap)
    wanted = []
    for person, grade in filler.grades().items():
        result, submission = filler.results[person][0], submissions[person.ids["canvas"]]
        wanted.append(Change(person, submission, grade, graded.page(result)))
        if (files := _file_ids(result)) and not {file.id for file in submission.attachments} & files:
            filler.notes["Graded on an earlier hand-in than the one in Canvas"].append(str(person))
    changes, up_to_date = [], 0
    split = _groups_that_differ(wanted) if assignment.has_one_grade_per_group else set()
    for change in wanted:
        if change.submission.group.id in split:
            reason = "since Canvas would give one grade to a group whose totals differ. Tick 'Assign grades to each "
            filler.notes[f"Left as they were, {reason}student individually'"].append(str(change.person))
        elif not change.was_sent:
            changes.append(change)
        elif change.grade_before != change.grade:
            about = f"{change.person} has {change.grade_before or 'no grade'} for {change.grade}"
            filler.notes["Left as they were, since the grade was changed in Canvas after it was sent"].append(about)
        else:
            up_to_date += 1
    lines = [f"{graded.assignment} to '{assignment.name}' at {client.address}", *map(str, changes)]
    lines.append(f"{len(changes)} to send, and {up_to_date} sent before, of {len(filler.roster.people)} students.")
    return Plan(changes, lines + filler.remarks() + (_warnings(client, assignment) if changes else []))


def send(client: Client, changes: list[Change], advance: Callable[[int, int], None] = lambda *_: None) -> str:
    """One student's refusal does not stop the rest. Any other failure does, and is never retried blindly."""
    sent, failures = 0, []
    for done, change in enumerate(changes, 1):
        try:
            _send_one(client, change)
            sent += 1
        except UserError as error:
            failures.append(f"{change.person}: {error}")
            if not isinstance(error, Refused):
                break
        advance(done, len(changes))
    summary = f"Sent {sent} of {len(changes)}."
    if failures:
        raise UserError("\n".join([f"{summary} Run the command again to send only what is missing.", *failures]))
    return summary


def _send_one(client: Client, change: Change) -> None:
    """The grade and the comment go in one request, after the file."""
    user = change.submission.user_id
    text = f"Your feedback is in {FEEDBACK}. Download it and open it." if change.page else "Staff have set this grade."
    comment: dict[str, object] = {"text_comment": f"{text} [seqlab {change.digest}]"}
    if change.page:
        comment["file_ids"] = [client.upload(user, FEEDBACK, change.page)]
    client.update(user, {"excuse": True} if change.grade == EXCUSED else {"posted_grade": change.grade}, comment)


def _require_points(assignment: CanvasAssignment) -> None:
    obstacles = {
        "is not published": not assignment.published,
        "takes no points": assignment.grading_type in ("pass_fail", "not_graded"),
        "has moderated grading": assignment.moderated_grading,
    }
    if found := [text for text, holds in obstacles.items() if holds]:
        raise UserError(f"Totals cannot be posted, since '{assignment.name}' {found[0]} in Canvas.")


def _file_ids(result: Result) -> set[int]:
    """Those that were graded, if they came from Canvas."""
    return {int(name.upload) for upload in result.uploads if (name := name_of_upload(upload, result.ids))}


def _require_the_same_files(graded: Graded, submissions: list[CanvasSubmission], assignment: CanvasAssignment) -> None:
    ours = {file for result in graded.results for file in _file_ids(result)}
    attempts = (attempt for submission in submissions for attempt in [submission, *submission.submission_history])
    if ours and not ours & {file.id for attempt in attempts for file in attempt.attachments}:
        raise UserError(f"No file graded in {graded.folder} was handed in to '{assignment.name}'. Check the address.")


def _as_gradebook(assignment: CanvasAssignment, submissions: list[CanvasSubmission]) -> Roster:
    """The class as Canvas would export it, so that students are matched and totals scaled just as by `export`."""
    rows: list[list[object]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", _COLUMN],
        ["Points Possible", "", "", "", show_number(assignment.points_possible)],
    ]
    for submission in submissions:
        user, cell = submission.user, EXCUSED if submission.excused else ""
        rows.append([user.sortable_name or user.name, submission.user_id, user.sis_user_id, user.login_id, cell])
    with tempfile.TemporaryDirectory(prefix="seqlab-canvas-") as scratch:
        with Path(scratch, "class.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        roster = Roster(Path(file.name))
    roster.sheet.path = Path("the gradebook in Canvas")
    return roster


def _groups_that_differ(changes: list[Change]) -> set[int]:
    """Canvas excuses one member alone."""
    grades = defaultdict(set)
    for change in changes:
        if change.submission.group.id and change.grade != EXCUSED:
            grades[change.submission.group.id].add(change.grade)
    return {group for group, found in grades.items() if len(found) > 1}


def _warnings(client: Client, assignment: CanvasAssignment) -> list[str]:
    warnings = {
        "Canvas has a late policy of its own, which it will apply to these totals too.": client.deducts_for_lateness(),
        "Canvas will give each grade to the student's whole group.": assignment.has_one_grade_per_group,
        "Students will see these at once. To hold them back, set the assignment to post grades manually.": (
            not assignment.post_manually
        ),
    }
    return [text for text, holds in warnings.items() if holds]
