"""Two questions on a student's own code, with the answers that running it gave. Every field has a bounded size."""

from typing import Annotated

from pydantic import BaseModel, Field

from seqlab.grading.sandbox.on_paper import MOST_LINES, WIDEST

Text = Annotated[str, Field(max_length=WIDEST)]
Number = Annotated[int, Field(ge=1, le=MOST_LINES, strict=True)]  # Of a line in the listing.


class Holds(BaseModel):
    """What `variable` holds after the statement at `line` has run. The answer is the last of `history`."""

    line: Number
    variable: Text
    history: Annotated[list[Text], Field(min_length=1, max_length=100)]  # Its value after each run so far.
    repeats: bool  # Whether the statement runs more than once.


class Change(BaseModel):
    """What comes of putting `text` in the place of one line."""

    line: Number
    text: Text
    in_result: bool  # False where the result cannot be worked by hand, and the question is on the variable again.
    before: Text
    after: Text


class Questions(BaseModel):
    """As a worker gives them."""

    places: Annotated[list[tuple[str, int]], Field(min_length=1, max_length=MOST_LINES)]  # A file and a line.
    constants: Annotated[list[Text], Field(max_length=MOST_LINES)]  # Their globals, which are printed first.
    holds: Holds
    change: Change


class OwnCode(BaseModel):
    exercise: str
    call: str
    place: str  # Where the student would look for the line that `holds` is about.
    listing: list[Text]
    holds: Holds
    change: Change
