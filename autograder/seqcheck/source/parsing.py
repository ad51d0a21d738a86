"""Parsing as much of a text as is Python. No line is parsed more than a few times, however many are wrong."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from seqcheck.source.blocks import STATEMENT_START, find_blocks, with_unix_lines
from seqcheck.source.newer_python import in_older_syntax

UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_MOST_LINES = 300  # Of a statement that does not parse, which are still read for names.
_DEFINES = re.compile(r"\s*(@|(async\s+)?def\b|class\b)")
_PROGRESS_BAR = re.compile(r"\s*\d")
MERGE_MARKER = re.compile(r"(<{7}|>{7}|\|{7})( .*)?|={7}")
_NAMES_SOMETHING = re.compile(r"\s*((async\s+)?def|class|import|from)\s")


@dataclass
class Unparsed:
    """Lines that are not Python."""

    line: int  # Of the error.
    reason: str
    head: str  # The first of them that is not blank or a comment.
    words: list[str] = field(default_factory=list)  # The names in them, which say what the code would have used.
    more: int = 0  # How many statements right after it do not parse either.


def parse_leniently(text: str) -> list[ast.stmt | Unparsed]:
    """The top-level statements, with their lines. A run of wrong ones, such as a pasted log, is one `Unparsed`."""
    text = with_unix_lines(text.replace("\0", "\ufffd"))
    lines = text.split("\n")
    with warnings.catch_warnings(action="ignore"):
        if not isinstance(whole := _parse(lines, 0, len(lines)), Unparsed):
            return list(whole)
        lines = (text := in_older_syntax(text)).split("\n")
        edges = [0, *(block.lines.start for block in find_blocks(text)), len(lines)]
        found: list[ast.stmt | Unparsed] = []
        for item in (item for start, stop in pairwise(edges) for item in _parse_block(lines, start, stop)):
            last = found[-1] if found else None
            if isinstance(item, Unparsed) and isinstance(last, Unparsed) and not _NAMES_SOMETHING.match(item.head):
                last.more += 1
            else:
                found.append(item)
    return found


def describe_error(error: Exception) -> str:
    if isinstance(error, RecursionError | MemoryError):
        return f"{type(error).__name__}: this statement is too long or too deeply nested for Python to read"
    return f"{type(error).__name__}: {getattr(error, 'msg', error)}"


def _parse_block(lines: list[str], start: int, stop: int) -> Iterator[ast.stmt | Unparsed]:
    """A quote or bracket that was left open may have swallowed good statements, so each start is tried by itself."""
    items = _parse_statement(lines, start, stop)
    inner_starts = [index for index in range(start + 1, stop) if STATEMENT_START.match(lines[index])]
    if not (inner_starts and items and isinstance(fault := items[0], Unparsed)):
        yield from items
        return
    first = _parse_statement(lines, start, inner_starts[0])
    yield from [fault] if first and isinstance(first[0], Unparsed) else first
    for begin, end in pairwise([*inner_starts, stop]):
        yield from _parse_statement(lines, begin, end)


def _parse_statement(lines: list[str], start: int, stop: int) -> list[ast.stmt | Unparsed]:
    result = _parse(lines, start, stop)
    if not isinstance(result, Unparsed):
        return list(result)
    stray = result.line - 1
    if _is_stray_indent(result, lines[stray]) and not isinstance(before := _parse(lines, start, stray), Unparsed):
        return [*before, Unparsed(result.line, result.reason, lines[stray])]
    return [result]


def _is_stray_indent(fault: Unparsed, line: str) -> bool:
    """An indent after a simple statement, or on a line that is no part of the function above, is not their fault."""
    if not fault.reason.startswith(("IndentationError", "TabError")):
        return False
    return bool(_DEFINES.match(line) or _PROGRESS_BAR.match(line) or not _DEFINES.match(fault.head))


def _parse(lines: list[str], start: int, stop: int) -> list[ast.stmt] | Unparsed:
    own = lines[start:stop]
    try:
        module = ast.parse("\n".join(own) + "\n")
    except UNREADABLE as error:
        head = next((index for index, line in enumerate(own) if line.strip()[:1] not in ("", "#")), 0)
        line = start + min(getattr(error, "lineno", None) or head + 1, len(own))
        reason = re.sub(r"(?<=line )\d+", lambda number: str(start + int(number[0])), describe_error(error))
        if MERGE_MARKER.fullmatch(lines[line - 1].rstrip()):
            reason = "SyntaxError: this is a marker that a merge in git left behind"
        return Unparsed(line, reason, own[head], list(set(re.findall(r"\w+", "\n".join(own[:_MOST_LINES])))))
    return (ast.increment_lineno(module, start) if start else module).body
