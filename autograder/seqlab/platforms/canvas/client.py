"""Talking to Canvas about one assignment, and the parts of its answers that seqlab reads.

The token goes to the host in the assignment's address, and nowhere else.
"""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from canvasapi import exceptions
from canvasapi.requester import Requester
from canvasapi.util import combine_kwargs
from pydantic import AliasPath, AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError

from seqcheck.core.text import one_line
from seqlab.core.errors import UserError
from seqlab.core.files import explain_invalid, replacing
from seqlab.lms.canvas import is_test_student

T = TypeVar("T")
TOKEN_VARIABLE = "SEQLAB_CANVAS_TOKEN"
WAITS = (1, 2, 4, 8, 16, 32, 60, 60)  # Seconds, after each refusal of one request for coming too soon.
_LONGEST_WAIT = 300
_TIMEOUT = 120
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_ADDRESS = re.compile(r"(https?://[^/@?#\\\s]+)/courses/([\d~]+)/assignments/([\d~]+)([/?#].*)?", re.IGNORECASE)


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


class _UploadSlot(BaseModel):
    upload_url: str
    upload_params: dict[str, str | int | None] = {}


class _LatePolicy(BaseModel):
    deducts: bool = Field(False, validation_alias=AliasPath("late_policy", "late_submission_deduction_enabled"))


class Refused(UserError):
    """Canvas will not do this one thing. Other requests may still work."""


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


class _Session(requests.Session):
    """Every request passes through `send`, and so does each step of a redirect. Nothing else holds the token."""

    def __init__(self, host: str, token: str) -> None:
        super().__init__()
        self.home, self._token = _origin(host), token
        self.trust_env = self.home[1] not in _LOOPBACK  # A proxy could read what is sent there.

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        scheme, host, _ = origin = _origin(request.url or "")
        if scheme != "https" and not (host in _LOOPBACK and self.home[1] in _LOOPBACK):
            raise UserError(f"Nothing is sent to {host} without https.")
        is_upload = str(request.headers.get("Content-Type")).startswith("multipart/")
        request.headers.pop("Authorization", None)
        if origin == self.home and not is_upload:
            request.headers["Authorization"] = f"Bearer {self._token}"
        for wait in (*WAITS, None):
            response = super().send(request, **options | {"timeout": _TIMEOUT})
            if not _is_throttled(response) or wait is None:
                break
            response.close()
            asked = response.headers.get("Retry-After", "")
            time.sleep(min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else wait)
        if _is_throttled(response):
            raise UserError("Canvas is still throttling this token. Run the command again later.")
        return response

    def without_token(self, text: str) -> str:
        return text.replace(self._token, "(the token)")


def _is_throttled(response: requests.Response) -> bool:
    return response.status_code == 429 or (response.status_code == 403 and "Rate Limit Exceeded" in response.text)


class Client:
    def __init__(self, address: str) -> None:
        host, course, assignment = _parts_of(address)
        self.address = f"{host}/courses/{course}/assignments/{assignment}"
        self._course, self._assignment = f"courses/{course}", f"courses/{course}/assignments/{assignment}"
        self._session = _Session(host, _token())
        self._api = Requester(host, access_token="")  # It logs its headers, so it is not told the token.
        self._api._session = self._session

    def assignment(self) -> CanvasAssignment:
        assignment = _read(self._request("GET", self._assignment), CanvasAssignment)
        if assignment.anonymize_students:
            raise UserError(
                f"'{assignment.name}' is graded anonymously, so Canvas does not say whose work is whose. "
                "Download the submissions, and send feedback with 'seqlab export --feedback'."
            )
        return assignment

    def submissions(self, *more: str) -> list[CanvasSubmission]:
        """Each student's, with its user and group, and whatever `more` names."""
        listed = self._list(f"{self._assignment}/submissions", CanvasSubmission, include=["user", "group", *more])
        return list({s.user_id: s for s in listed if not is_test_student(s.user.name, s.ids)}.values())

    def groups(self, assignment: CanvasAssignment, submissions: list[CanvasSubmission]) -> list[list[int]]:
        """The users in each of today's groups. Where Canvas will not say, those that the submissions last had."""
        try:
            groups = self._list(f"group_categories/{assignment.group_category_id}/groups", Group)
            return [[user.id or 0 for user in self._list(f"groups/{group.id}/users", User)] for group in groups]
        except Refused:
            stored = {submission.group.id for submission in submissions} - {None}
            return [[s.user_id for s in submissions if s.group.id == group] for group in stored]

    def _list(self, path: str, shape: type[T], **fields: object) -> list[T]:
        """What all the pages hold."""
        response = self._request("GET", path, per_page=100, **fields)
        found: list[T] = []
        followed = set()
        while True:
            found += _read(response, list[shape])  # type: ignore[valid-type]
            if not (url := response.links.get("next", {}).get("url")):
                return found
            if url in followed or _origin(url) != self._session.home:
                raise UserError("Canvas's link to the next page of a list leads elsewhere, so it was not followed.")
            followed.add(url)
            response = self._request("GET", url)

    def deducts_for_lateness(self) -> bool:
        try:
            return _read(self._request("GET", f"{self._course}/late_policy"), _LatePolicy).deducts
        except Refused:  # The course has none.
            return False

    def download(self, attachment: Attachment, path: Path, limit: int) -> None:
        too_large = Refused(f"It is over the limit of {limit / 2**20:g} MB.")
        if not attachment.url:
            raise Refused("Canvas gives no link to it.")
        if (attachment.size or 0) > limit:
            raise too_large
        with self._errors(), self._session.get(attachment.url, stream=True) as response, replacing(path) as file:
            if not response.ok:
                kind = Refused if response.status_code in (404, 410) else UserError
                raise kind(f"Canvas answered {response.status_code} for file {attachment.id}.")
            for chunk in response.iter_content(2**16):
                file.write(chunk)
                if file.tell() > limit:
                    raise too_large
            if attachment.size not in (None, file.tell()):
                raise UserError(f"File {attachment.id} came with {file.tell():,} bytes of {attachment.size:,}.")

    def upload(self, user: int, name: str, page: bytes) -> int:
        """The id of a file for a comment. Until a comment has it, nobody sees it."""
        path = f"{self._assignment}/submissions/{user}/comments/files"
        slot = _read(self._request("POST", path, name=name, size=len(page), content_type="text/html"), _UploadSlot)
        with self._errors():
            response = self._session.post(
                slot.upload_url, slot.upload_params, files={"file": (name, page, "text/html")}
            )
        if not response.ok:
            raise UserError(f"Canvas's file store answered {response.status_code}.")
        if location := response.headers.get("Location"):  # A redirect has been followed already.
            response = self._request("GET", location)
        return _read(response, Attachment).id

    def update(self, user: int, grade: dict[str, object], comment: dict[str, object]) -> CanvasSubmission:
        path = f"{self._assignment}/submissions/{user}"
        response = self._request("PUT", path, submission=grade, comment=comment, prefer_points_over_scheme=True)
        if response.request.method != "PUT":
            raise UserError("Canvas redirected the change, and so did not make it. Check the address.")
        return _read(response, CanvasSubmission)

    def _request(self, method: str, where: str, **fields: object) -> requests.Response:
        url = where if "://" in where else self._api.base_url + where
        with self._errors():
            return self._api.request(method, _url=url, use_auth=False, _kwargs=combine_kwargs(**fields))

    @contextmanager
    def _errors(self) -> Iterator[None]:
        """The libraries' own messages may quote a request, or a file's signed link."""
        try:
            yield
        except exceptions.InvalidAccessToken:
            raise UserError(f"Canvas does not accept the token in ${TOKEN_VARIABLE}. Make a new one.") from None
        except exceptions.CanvasException as error:
            kind = UserError if type(error) is exceptions.CanvasException else Refused  # Each refusal has a subclass.
            raise kind(f"Canvas answered: {one_line(self._session.without_token(str(error)))}.") from None
        except requests.RequestException as error:
            raise UserError(f"The connection for {self.address} failed ({type(error).__name__}).") from None


def _parts_of(address: str) -> tuple[str, str, str]:
    try:
        if (match := _ADDRESS.fullmatch(address.strip())) and _origin(match[1])[1]:
            return match[1].lower(), match[2], match[3]
    except ValueError:
        pass
    raise UserError("Give the address of the assignment's page in Canvas: https://HOST/courses/12/assignments/34.")


def _token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise UserError(f"Set ${TOKEN_VARIABLE} to an access token from your settings in Canvas, and nothing else.")
    return token


def _read(response: requests.Response, shape: type[T]) -> T:
    try:
        return TypeAdapter(shape).validate_json(response.content.removeprefix(b"while(1);"))
    except ValidationError as error:
        raise UserError(f"The answer is not what Canvas's API gives ({explain_invalid(error)[0]}).") from None
