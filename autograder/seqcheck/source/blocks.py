"""Finding the top-level statements and definitions of a text, in linear time, whether or not it is valid Python.

Lines end in "\\n" and are counted from 0.
"""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

CELL = "# %% cell "  # With a number, it heads each cell of a notebook that is read as one text.
STATEMENT_START = re.compile(r"^(?![\s#)\]}]|(?:else|elif|except|finally)\b).", re.MULTILINE)

_CELL_LINE = re.compile(rf"^{CELL}\d+$", re.MULTILINE)
_DEFINITION = re.compile(r"^(?:async[ \t]++def|def|class)[ \t]++(\w+)", re.MULTILINE)
_ASSIGNMENT = re.compile(r"(\w++)[ \t]*+[=:](?!=)")
_INERT_START = re.compile(r"""\\.|#[^\n]*+|'''|\"\"\"|['"]""", re.DOTALL)
_STRING_REST = {
    **{quote: re.compile(rf"(?:[^\\\n{quote}]++|\\.)*+({quote})?", re.DOTALL) for quote in "'\""},
    **{q * 3: re.compile(rf"(?:[^\\{q}]++|\\.|{q}(?!{q}{q}))*+({q}{q}{q})?", re.DOTALL) for q in "'\""},
}
_ENDS_AT_A_DOCSTRING = re.compile(r""":[ \t]*+\n\s*[ \t]r?('''|\"\"\")\Z""")
_BRACKET_OR_FRESH_START = re.compile(rf"[()\[\]{{}}]|^(?:(?:async|def|class|import)[ \t]|{CELL})", re.MULTILINE)
_OPENING = {")": "(", "]": "[", "}": "{"}


@dataclass(frozen=True)
class Block:
    """A top-level statement, with its decorators and the indented comments that follow it."""

    lines: slice
    name: str | None  # What it defines or assigns to.
    is_definition: bool  # Of a function or a class.
    text: str
    code: str  # The same, as `bare_code` gives it.


def find_blocks(text: str, names: Collection[str] | None = None) -> Iterator[Block]:
    """All of them, or those that have one of the `names`."""
    code = bare_code(text)
    line = counted = 0
    for start, following in pairwise(chain(_statement_starts(code), [len(code)])):
        definition = _DEFINITION.search(code, start, following)
        named = definition or _ASSIGNMENT.match(code, start)
        name = named[1] if named else None
        if names is None or name in names:
            end = start + _own_length(code[start:following])
            line, counted = line + text.count("\n", counted, start), start
            lines = slice(line, line + text.count("\n", start, end) + 1)
            yield Block(lines, name, bool(definition), text[start:end], code[start:end])


def find_definitions(text: str) -> dict[str, Block]:
    """The last definition of each top-level function and class."""
    return {block.name: block for block in find_blocks(text) if block.is_definition and block.name}


def code_digest(texts: Iterable[str], names: Collection[str]) -> str:
    """It changes when the definition of one of these names does, in more than blank lines and lines of comment."""
    blocks = {block.name: block.text for text in texts for block in find_blocks(with_unix_lines(text), names)}
    lines = [line.rstrip() for text in sorted(blocks.values()) for line in text.split("\n")]
    code = [line for line in lines if line.lstrip()[:1] not in ("", "#")]
    return "sha-" + hashlib.sha256(ascii(code).encode()).hexdigest()[:12]


def bare_code(text: str) -> str:
    """A text of the same length in which strings and comments are blank, and each logical line is one line."""
    return _join_bracketed_lines(_blank_strings_and_comments(text))


def with_unix_lines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _statement_starts(code: str) -> Iterator[int]:
    decorated = False
    for match in STATEMENT_START.finditer(code):
        if not (decorated and (match[0] == "@" or _DEFINITION.match(code, match.start()))):
            yield match.start()
        decorated = match[0] == "@"


def _own_length(code: str) -> int:
    """Without the blank lines at the end, and without any comments from the first that starts at the margin."""
    lines = code.split("\n")
    last = max(index for index, line in enumerate(lines) if line.strip()[:1] not in ("", "#"))
    while last + 1 < len(lines) and not lines[last + 1].startswith("#"):
        last += 1
    while not lines[last].strip():
        last -= 1
    return len("\n".join(lines[: last + 1]))


def _blank_strings_and_comments(text: str) -> str:
    """A string leaves its first quote and a comment its `#`. The head of a cell stays whole."""
    parts, done = [], 0
    while match := _INERT_START.search(text, done):
        start = match.start()
        end = _string_end(text, match[0], match.end()) if match[0] in _STRING_REST else match.end()
        left = match[0] if _CELL_LINE.match(text, start) else text[start].replace("\\", " ")
        parts += [text[done:start], left.ljust(end - start)]
        done = end
    return "".join([*parts, text[done:]])


def _string_end(text: str, quote: str, start: int) -> int:
    """A string that was left open ends with its cell, or before the next definition."""
    rest = _STRING_REST[quote].match(text, start)
    assert rest
    end, closed = rest.end(), bool(rest[1])
    if cell := _CELL_LINE.search(text, start, end):
        end, closed = cell.start() - 1, False
    definition = _DEFINITION.search(text, start, end)
    if definition and (not closed or _ENDS_AT_A_DOCSTRING.search(text, start, end)):
        return definition.start() - 1
    return end


def _join_bracketed_lines(code: str) -> str:
    parts, done = [], 0
    for start, end in _outer_brackets(code):
        parts += [code[done:start], code[start:end].replace("\n", " ").replace("#", " ")]
        done = end
    return "".join([*parts, code[done:]])


def _outer_brackets(code: str) -> list[tuple[int, int]]:
    """The outermost pairs. A bracket that is still open where no expression can go on is forgotten."""
    pairs: list[tuple[int, int]] = []
    still_open: list[int] = []
    for match in _BRACKET_OR_FRESH_START.finditer(code):
        if match[0] in "([{":
            still_open.append(match.start())
        elif match[0] not in _OPENING:
            still_open.clear()
        elif still_open and code[still_open[-1]] == _OPENING[match[0]]:
            start = still_open.pop()
            while pairs and pairs[-1][0] > start:
                pairs.pop()
            pairs.append((start, match.end()))
    return pairs
