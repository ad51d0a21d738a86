"""The record that `seqlab canvas fetch` leaves in a class folder, of what a download's names cannot say."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from seqlab.core.errors import UserError
from seqlab.core.files import explain_invalid

FETCHED = ".canvas.json"


class FetchedStudent(BaseModel):
    name: str
    ids: dict[str, str]
    files: list[str]  # In the class folder, named as in a download.
    submitted_at: AwareDatetime
    due: AwareDatetime | None = None
    group: str | None = None
    flags: list[str] = []


class Fetched(BaseModel):
    format: Literal[1] = 1
    address: str  # Of the assignment.
    complete: bool = False
    students: dict[str, FetchedStudent]

    @property
    def files(self) -> set[str]:
        return {file for student in self.students.values() for file in student.files}


def read_fetched(content: bytes) -> Fetched:
    try:
        return Fetched.model_validate_json(content)
    except ValidationError as error:
        raise UserError(f"{FETCHED}: {explain_invalid(error)[0]}") from None
