"""`tests/nudges.toml`: for each exercise, a few steps from the idea to an outline, shown one more at a time."""

import textwrap
import tomllib
from contextlib import suppress
from pathlib import Path

from seqcheck.core.errors import Broken
from seqcheck.source.folder import handout_file, read_handout
from seqcheck.source.program import text_of

NUDGES = "tests/nudges.toml"
_SEEN = ".seqcheck"  # A folder with a file for each nudge that has been shown.


def parse_nudges(text: str) -> dict[str, list[str]]:
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Broken(f"{NUDGES} is damaged: {error}.") from None
    for name, nudges in table.items():
        if not (isinstance(nudges, list) and all(isinstance(nudge, str) for nudge in nudges)):
            raise Broken(f"{NUDGES} is damaged: `{name}` should be a list of texts.")
    return table


def nudge(folder: Path, name: str) -> str:
    """Those that were shown before, and the next."""
    read_handout(folder).require(name)
    path = handout_file(folder, NUDGES)
    nudges = parse_nudges(text_of(path.read_bytes())).get(name) if path.exists() else None
    if not nudges:
        return f"There are no hints for {name}. Start from its docstring, and work its example by hand."
    marks = [folder / _SEEN / f"{name}.{number}" for number in range(len(nudges))]
    count = min(sum(mark.exists() for mark in marks) + 1, len(nudges))
    with suppress(OSError):
        marks[0].parent.mkdir(exist_ok=True)
        (folder / _SEEN / ".gitignore").write_text("*\n", "utf-8")
        marks[count - 1].touch()
    if not marks[count - 1].exists():  # The folder cannot be written to, so asking again would give no more.
        count = len(nudges)
    shown = [f"Hint {number} of {len(nudges)}: {text}" for number, text in enumerate(nudges[:count], 1)]
    closing = "Try that first. Ask again for the next." if count < len(nudges) else "That was the last hint."
    return "\n\n".join([*(textwrap.fill(text, 79) for text in shown), closing])
