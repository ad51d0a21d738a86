"""How much of one hand-in is read. docs/reference.md states each of these."""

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
PAPERS, PAPER_BYTES = 5, 20 * MB  # Documents that are kept for the marker, and their size together.
PICTURES, PICTURE_BYTES = 20, 40 * MB


class Unreadable(Exception):
    """A file cannot be used. The text follows its name in a sentence."""


def within(size: int, limit: int, what: str = "is") -> None:
    if size > limit:
        raise Unreadable(f"{what} over the limit of {limit / MB:g} MB")


@dataclass
class Allowance:
    """Bytes that a hand-in's files share, and how many of them there may be. What is refused uses none."""

    what: str
    limit: int
    most_files: int | None = None
    used: int = 0
    files: int = 0

    def spend(self, size: int) -> None:
        if self.files == self.most_files:
            raise Unreadable(f"is one more than the {self.most_files} {self.what} that are kept")
        within(self.used + size, self.limit, f"takes the hand-in's {self.what}")
        self.used += size
        self.files += 1
