"""`seqlab.json` in an nbgrader folder: which of its assignments are seqlab's, and where their course is."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from seqlab.core.errors import UserError
from seqlab.core.files import explain_invalid, read_text

LINKS = "seqlab.json"


class Links(BaseModel):
    format: Literal[1] = 1
    courses: dict[str, Path] = {}  # By assignment.


def read_links(folder: Path | str) -> Links:
    path = Path(folder, LINKS)
    try:
        return Links.model_validate_json(read_text(path)) if path.exists() else Links()
    except ValidationError as error:
        raise UserError(f"{path} is not a file that this seqlab can read ({explain_invalid(error)[0]}).") from None
