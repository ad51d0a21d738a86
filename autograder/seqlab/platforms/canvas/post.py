"""`seqlab canvas post`: totals and feedback pages, through the API.

Each comment has the grade, and ends in a digest of what was sent. So Canvas is the record, even where its answer was
lost.
"""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass

from seqlab.core.errors import UserError
from seqlab.core.sheets import show_number
from seqlab.lms.canvas import Canvas
from seqlab.lms.system import FEEDBACK
from seqlab.marks.graded import Graded
from seqlab.marks.people import People, Person
from seqlab.platforms.canvas.client import Attempt, CanvasAssignment, CanvasSubmission, Client, Refused
from seqlab.platforms.grades import DEFAULT, GradeCell, MatchedGrades, SendOptions, is_same_grade

_CANVAS = Canvas()
_DIGEST = re.compile(r"\[seqlab ([0-9a-f]{12})\]")
_GRADE_SENT = re.compile(r"Grade: (\S+)\. [^\[]*\[seqlab ")


@dataclass
class Posting:
    person: Person
    submission: CanvasSubmission
    grade: str  # A number, or the mark for an excuse.
    page: bytes | None
    attempt: int | None  # That was graded.

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.grade.encode() + b" " + (self.page or b"")).hexdigest()[:12]

    @property
    def is_up_to_date(self) -> bool:
        return self.has_comment and is_same_grade(_grade_of(self.submission), self.grade)

    @property
    def has_comment(self) -> bool:
        return _DIGEST.findall(self.submission.staff_comments)[-1:] == [self.digest]

    def __str__(self) -> str:
        before = _grade_of(self.submission)
        grade = f"{before or 'no grade'} -> " * (before != self.grade) + self.grade
        return f"  {self.person}: {grade}" + (", with the feedback page" if self.page else "")


class Post:
    """What would change in Canvas. Making one only reads."""

    def __init__(self, client: Client, graded: Graded, options: SendOptions = DEFAULT) -> None:
        self._client, self._graded = client, graded
        self._assignment = assignment = client.assignment()
        _require_points(assignment)
        submissions = client.submissions("submission_comments", "submission_history")
        _require_the_same_files(graded, submissions, assignment)
        self._class = {Person(s.user.sortable_name or s.user.name, s.ids): s for s in submissions}
        self._grades = grades = MatchedGrades(graded, People(self._class), _CANVAS, "the gradebook in Canvas")
        cells = {
            person: GradeCell(
                _grade_of(s), "excused in Canvas" * bool(s.excused), _GRADE_SENT.findall(s.staff_comments)
            )
            for person, s in self._class.items()
        }
        chosen = grades.choose(cells, assignment.points_possible or 0, options)
        self._wanted = {self._class[person].user_id: self._change(person, grade) for person, grade in chosen.items()}
        if assignment.has_one_grade_per_group:
            self._leave_groups_that_differ()
        waiting = [change for change in self._wanted.values() if not change.is_up_to_date]
        # A group's grade passes over those who are excused by then.
        self.changes = sorted(waiting, key=lambda change: change.grade != _CANVAS.excused)

    def preview(self) -> list[str]:
        assignment, sent = self._assignment, len(self._wanted) - len(self.changes)
        lines = [f"{self._graded.assignment} to '{assignment.name}' at {self._client.address}", *map(str, self.changes)]
        lines.append(f"{len(self.changes)} to send, and {sent} sent before, of {len(self._class)} students.")
        lines += self._grades.remarks()
        if not self.changes:
            return lines
        if self._client.deducts_for_lateness():
            lines.append("Canvas has a late policy of its own, which it will apply to these totals too.")
        if assignment.has_one_grade_per_group:
            lines.append("Canvas will give each grade to the student's whole group.")
        if not assignment.post_manually:
            lines.append("Students will see these at once. To hold them back, set the assignment to post manually.")
        elif seeing := [str(change.person) for change in self.changes if change.submission.posted_at]:
            lines.append(f"These will see the change at once, since their grades are posted: {', '.join(seeing)}.")
        else:
            lines.append("Students will see none of this until you post the grades in Canvas.")
        return lines

    def send(self, advance: Callable[[int, int], None] = lambda *_: None) -> str:
        """One student's refusal does not stop the rest. Any other failure does, and is never retried blindly."""
        sent, failures = 0, []
        for done, change in enumerate(self.changes, 1):
            try:
                self._send_one(change)
                sent += 1
            except UserError as error:
                failures.append(f"{change.person}: {error}")
                if not isinstance(error, Refused):
                    break
            advance(done, len(self.changes))
        summary = f"Sent {sent} of {len(self.changes)}."
        if failures:
            raise UserError("\n".join([f"{summary} Run the command again to send only what is missing.", *failures]))
        self._graded.note_sent(self._client.address, {c.person.id: c.grade for c in self._wanted.values()})
        return summary

    def _change(self, person: Person, grade: str) -> Posting:
        result, submission = self._grades.results[person][0], self._class[person]
        files = _CANVAS.files_of(result)
        attempts = [attempt for attempt in [submission, *submission.submission_history] if _files(attempt) & files]
        if files and not _files(submission) & files:
            self._grades.note("Graded on an earlier hand-in than the one in Canvas", person)
        return Posting(person, submission, grade, self._graded.page(result), (attempts or [submission])[0].attempt)

    def _leave_groups_that_differ(self) -> None:
        """Canvas gives a grade to the group as it is today, so it must be right for each member who is not excused."""
        people = {submission.user_id: person for person, submission in self._class.items()}
        for users in self._client.groups(self._assignment, list(self._class.values())):
            members = [people[user] for user in users if user in people and not self._class[people[user]].excused]
            changes = [self._wanted[user] for user in users if user in self._wanted]
            changes = [change for change in changes if change.grade != _CANVAS.excused]
            if not all(self._may_get(member, change) for member in members for change in changes):
                for change in changes:
                    del self._wanted[change.submission.user_id]
                    reason = "since Canvas would give one grade to a group whose totals differ. Tick 'Assign grades"
                    self._grades.note(f"Left as they were, {reason} to each student individually'", change.person)

    def _may_get(self, member: Person, change: Posting) -> bool:
        """A download has one hand-in for a whole group, so a member with the same files may have no result here."""
        theirs = self._class[member]
        if own := self._wanted.get(theirs.user_id):
            return own.grade in (change.grade, _CANVAS.excused)
        has_no_other = not self._grades.results.get(member) and _grade_of(theirs) in ("", _grade_of(change.submission))
        is_partner = has_no_other and bool(_files(theirs) & _files(change.submission))
        return is_partner or is_same_grade(_grade_of(theirs), change.grade)

    def _send_one(self, change: Posting) -> None:
        """With a group's grade in the same request, Canvas would give the comment to the member with the lowest id."""
        client, user = self._client, change.submission.user_id
        grade: dict[str, object] = (
            {"excuse": True} if change.grade == _CANVAS.excused else {"posted_grade": change.grade}
        )
        if self._assignment.has_one_grade_per_group:
            self._require_no_one_else(client.update(user, grade, {}), change)
            grade = {}
        comment: dict[str, object] = {}
        if not change.has_comment:
            text = f"Your feedback is in {FEEDBACK}. Download it and open it." if change.page else "Staff have set it."
            comment = {"text_comment": f"Grade: {change.grade}. {text} [seqlab {change.digest}]"}
            comment |= {"attempt": change.attempt} if change.attempt else {}
            comment |= {"file_ids": [client.upload(user, FEEDBACK, change.page)]} if change.page else {}
        if grade or comment:
            client.update(user, grade, comment)

    def _require_no_one_else(self, answer: CanvasSubmission, change: Posting) -> None:
        """Groups can change at any moment, so Canvas's own list of whom it graded has the last word."""
        graded = {submission.user_id for submission in answer.all_submissions if not submission.excused}
        wronged = [
            f"{person}, who had {_grade_of(theirs) or 'no grade'}"
            for person, theirs in self._class.items()
            if theirs.user_id in graded and not self._may_get(person, change)
        ]
        if wronged:
            raise UserError(
                f"Canvas gave this grade of {change.grade} to {' and '.join(wronged)}, since they are now in one "
                "group. Tick 'Assign grades to each student individually', and put that right in Canvas."
            )


def _grade_of(submission: CanvasSubmission) -> str:
    grade = submission.grade
    return _CANVAS.excused if submission.excused else show_number(None if grade is None else round(grade, 2))


def _files(attempt: Attempt) -> set[str]:
    return {str(file.id) for file in attempt.attachments}


def _require_points(assignment: CanvasAssignment) -> None:
    obstacles = {
        "is not published": not assignment.published,
        "takes no points": assignment.grading_type in ("pass_fail", "not_graded"),
        "has moderated grading": assignment.moderated_grading,
    }
    if found := [text for text, holds in obstacles.items() if holds]:
        raise UserError(f"Totals cannot be posted, since '{assignment.name}' {found[0]} in Canvas.")


def _require_the_same_files(graded: Graded, submissions: list[CanvasSubmission], assignment: CanvasAssignment) -> None:
    ours = {file for result in graded.results for file in _CANVAS.files_of(result)}
    attempts = (attempt for submission in submissions for attempt in [submission, *submission.submission_history])
    if ours and not any(ours & _files(attempt) for attempt in attempts):
        raise UserError(f"No file graded in {graded.folder} was handed in to '{assignment.name}'. Check the address.")
