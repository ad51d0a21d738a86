"""Text from a student, made fit to show. Terminals, logs, XML files and notebooks all go through `tame`."""

import io
import re
import sys
import unicodedata

BRIEF = 600
# Controls, invisible formatting (which can reverse a line), halves of characters, and other line breaks.
_UNSAFE_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")
_NOT_IN_XML = "\ufffe\uffff"
_COMMAND_AT_LINE_START = re.compile(r"(?m)^([^\S\n]*):(?=:)")  # GitHub's `::error::`.
_COMMAND_ANYWHERE = re.compile(r"##(?=(vso)?\[)")  # GitHub's `##[error]`, and Azure's `##vso[`.


def tame(text: str) -> str:
    """Text that every reader takes as text: unsafe characters are spelt out, and CI commands are broken up."""
    text = spell_out(text.replace("\r\n", "\n"), keep="\n\t")
    text = _COMMAND_ANYWHERE.sub("## ", text)
    return _COMMAND_AT_LINE_START.sub(r"\1: ", text)


def spell_out(text: str, keep: str = "", instead: str | None = None) -> str:
    """Replace each unsafe character that is not in `keep`: with `instead`, or else with its Python escape."""
    found = {character for character in set(text) - set(keep) if _is_unsafe(character)}
    return text.translate({ord(character): instead or ascii(character)[1:-1] for character in found})


def _is_unsafe(character: str) -> bool:
    return unicodedata.category(character) in _UNSAFE_CATEGORIES or character in _NOT_IN_XML


def shorten(text: str, limit: int = BRIEF) -> str:
    return text if len(text) <= limit else text[:limit] + " ..."


def one_line(text: str, limit: int = 200) -> str:
    """A name of a student's choosing, for one line of a message. A long one loses its middle."""
    if len(text) > limit:
        text = f"{text[: limit // 2]}...{text[3 - limit // 2 :]}"
    return spell_out(text, instead="_")


def print_anything() -> None:
    """Have standard output escape what its encoding lacks, such as the letters of a student's name."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
