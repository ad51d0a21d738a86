"""Cutting a module into top-level statements, so that one that does not parse spoils nothing else."""

import __future__

import ast
import copy
import re
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

_STARTS = re.compile(r"(?![\s#)\]}]|(else|elif|except|finally)\b).")
_DEFINES = re.compile(r"\s*(@|(async\s+)?def\b|class\b)")
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Statement(NamedTuple):
    line: int
    kind: str  # "import", "definition", "stub" (a function that only raises), "assignment", "other" or "broken"
    names: list[str]  # What it defines. For a broken one, the first words on its first line.
    code: CodeType | None
    error: str = ""


def split_statements(text: str, filename: str) -> list[Statement]:
    found: list[Statement] = []
    flags = 0
    holes: dict[str, int] = {}
    with warnings.catch_warnings(action="ignore"):
        for node in _parse(re.split(r"\r\n?|\n", text.replace("\0", "\ufffd"))):
            if isinstance(node, Statement):
                found.append(node)
                continue
            if isinstance(node, Definition):
                # A leftover copy of the stub does not undo an answer above it.
                count = sum(map(_is_hole, ast.walk(node))) if "NotImplementedError" in text else 0
                if count > holes.get(node.name, count):
                    continue
                holes[node.name] = count
            for part in _one_import_each(node):
                found.append(_compile(part, filename, flags))
                if code := found[-1].code:
                    flags |= code.co_flags & __future__.annotations.compiler_flag
    return found


def _parse(lines: list[str]) -> Iterator[ast.stmt | Statement]:
    """Parse as far as possible, report the statement that stands in the way, and go on after it."""

    def parse(start: int, end: int) -> list[ast.stmt] | Exception:
        try:
            return ast.parse("\n" * start + "\n".join(lines[start:end]) + "\n").body
        except _UNREADABLE as error:
            return error

    starts = [index for index, line in enumerate(lines) if _STARTS.match(line)]
    start = 0
    while isinstance(error := parse(start, len(lines)), Exception):
        at = min(getattr(error, "lineno", None) or len(lines), len(lines)) - 1
        candidates = [start, *(index for index in starts if start < index <= at)]
        # A stray indent on a `def`, or after a simple statement, is no fault of the statement before it.
        if isinstance(error, IndentationError) and (
            _DEFINES.match(lines[at]) or not _DEFINES.match(lines[candidates[-1]])
        ):
            candidates.append(max(at, start))
        for broken in reversed(candidates):
            if not isinstance(good := parse(start, broken), Exception):
                yield from good
                break
        start = next((index for index in starts if index > broken), len(lines))
        head = next((line for line in lines[broken:start] if line.strip() and not line.lstrip().startswith("#")), "")
        reason = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        yield Statement(
            at + 1 if at < start else broken + 1, "broken", re.findall(r"\w+", head.split("(")[0])[:3], None, reason
        )
    yield from error


def _one_import_each(node: ast.stmt) -> Iterator[ast.stmt]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            part = copy.copy(node)
            part.names = [alias]
            yield part
    else:
        yield node


def _compile(node: ast.stmt, filename: str, flags: int) -> Statement:
    kind, names = "other", []
    if isinstance(node, Definition):
        body = node.body[1:] if ast.get_docstring(node, clean=False) else node.body
        empty = all(_is_hole(part) or ast.unparse(part) in ("pass", "...") for part in body) if len(body) < 2 else False
        kind, names = "stub" if empty and not isinstance(node, ast.ClassDef) else "definition", [node.name]
    elif isinstance(node, ast.Import | ast.ImportFrom):
        kind, names = "import", [node.names[0].asname or node.names[0].name]
    elif isinstance(node, ast.Try | ast.If) and any(
        isinstance(part, ast.Import | ast.ImportFrom) for part in node.body
    ):
        kind = "import"
    elif isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        kind, names = "assignment", [target.id for target in targets if isinstance(target, ast.Name)]
    try:
        code = compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True)
    except _UNREADABLE as error:
        line = getattr(error, "lineno", None) or node.lineno
        return Statement(line, "broken", names, None, f"{type(error).__name__}: {getattr(error, 'msg', error)}")
    return Statement(node.lineno, kind, names, code)


def _is_hole(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise) and ast.unparse(node).startswith("raise NotImplementedError")
