"""How much of one hand-in is read. docs/hand-ins.md states each of these."""

from dataclasses import dataclass

MB = 2**20
CODE_BYTES = 1 * MB  # A module, an answer sheet, or the code cells of a notebook.
NOTEBOOK_BYTES = 20 * MB  # With its outputs.
NOTEBOOK_CELLS = 5_000
ARCHIVE_BYTES = 256 * MB  # All of a hand-in's zips together.
ARCHIVE_INDEX_BYTES = 16 * MB  # Their lists of names, together.
ARCHIVES = 20
ARCHIVE_DEPTH = 3
FOLDER_DEPTH = 20
NAMES = 20_000
FILES = 200
TEXT_BYTES = 64 * MB  # All the files that are read.
ALL_CODE_BYTES = 8 * MB
ANSWER_CHARACTERS = 20_000


class Unreadable(Exception):
    """A file cannot be used. The text follows its name in a sentence."""


def within(size: int, limit: int, what: str = "is") -> None:
    if size > limit:
        raise Unreadable(f"{what} over the limit of {limit / MB:g} MB")


@dataclass
class Allowance:
    """Bytes that a hand-in's files share. What is refused uses none."""

    what: str
    limit: int
    used: int = 0

    def spend(self, size: int) -> None:
        within(self.used + size, self.limit, f"takes the hand-in's {self.what}")
        self.used += size
