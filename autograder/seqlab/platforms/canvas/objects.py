"""The parts of Canvas's answers that seqlab reads."""

from pydantic import AwareDatetime, BaseModel


class CanvasAssignment(BaseModel):
    name: str
    points_possible: float | None = None
    grading_type: str = "points"
    published: bool = True
    post_manually: bool = False
    anonymize_students: bool = False  # It ends when the grades are posted.
    moderated_grading: bool = False
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = False

    @property
    def has_one_grade_per_group(self) -> bool:
        return self.group_category_id is not None and not self.grade_group_students_individually


class Attachment(BaseModel):
    id: int
    display_name: str = ""
    size: int | None = None
    url: str | None = None


class User(BaseModel):
    id: int | None = None
    name: str = ""
    sortable_name: str = ""
    login_id: str | None = None
    sis_user_id: str | None = None


class Group(BaseModel):
    id: int | None = None  # None for a student who is in no group.
    name: str | None = None


class Comment(BaseModel):
    id: int
    author_id: int | None = None
    comment: str | None = None


class Attempt(BaseModel):
    attempt: int | None = None
    attachments: list[Attachment] = []


class CanvasSubmission(Attempt):
    """There is one for each student who has the assignment, whether or not they have handed in."""

    user_id: int
    user: User = User()
    group: Group = Group()
    submitted_at: AwareDatetime | None = None
    cached_due_date: AwareDatetime | None = None
    score: float | None = None
    entered_score: float | None = None  # Before Canvas's own late policy.
    excused: bool | None = None
    posted_at: AwareDatetime | None = None  # From then on, the student sees each change at once.
    late_policy_status: str | None = None  # Where staff have set one.
    custom_grade_status_id: int | str | None = None
    seconds_late: float | None = None
    all_submissions: "list[CanvasSubmission]" = []  # In the answer to a grade, those of all who got it.
    submission_comments: list[Comment] = []
    submission_history: list[Attempt] = []

    @property
    def ids(self) -> dict[str, str]:
        ids = {"login": self.user.login_id, "sid": self.user.sis_user_id, "canvas": str(self.user_id)}
        return {kind: value for kind, value in ids.items() if value}

    @property
    def staff_comments(self) -> str:
        """The oldest first."""
        comments = sorted(self.submission_comments, key=lambda comment: comment.id)
        return " ".join(comment.comment or "" for comment in comments if comment.author_id != self.user_id)

    @property
    def grade(self) -> float | None:
        return self.score if self.entered_score is None else self.entered_score


class Upload(BaseModel):
    upload_url: str
    upload_params: dict[str, str | int | None] = {}


class LatePolicy(BaseModel):
    late_submission_deduction_enabled: bool = False


class CoursePolicy(BaseModel):
    late_policy: LatePolicy
