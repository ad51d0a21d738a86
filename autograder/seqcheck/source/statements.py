"""Parsing and compiling a module as separate top-level statements, so that one that is wrong spoils nothing else.

No line is parsed more than a few times, however many are wrong.
"""

import __future__

import ast
import dis
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from types import CodeType
from typing import Any, NamedTuple

from seqcheck.source.blocks import STATEMENT_START, find_blocks, with_unix_lines
from seqcheck.source.newer_python import in_older_syntax

UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_MOST_LINES = 300  # Of a statement that does not parse, which are still read for names.
_DEFINES = re.compile(r"\s*(@|(async\s+)?def\b|class\b)")
_PROGRESS_BAR = re.compile(r"\s*\d")
MERGE_MARKER = re.compile(r"(<{7}|>{7}|\|{7})( .*)?|={7}")
_NAMES_SOMETHING = re.compile(r"\s*((async\s+)?def|class|import|from)\s")
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_Import = ast.Import | ast.ImportFrom
_MOST_LAMBDAS = 500  # Within one another. Python compiles more, but slowly, and cannot store the result.


@dataclass
class Unparsed:
    """Lines that are not Python."""

    line: int  # Of the error.
    reason: str
    head: str  # The first of them that is not blank or a comment.
    words: list[str] = field(default_factory=list)  # The names in them, which say what the code would have used.
    more: int = 0  # How many statements right after it do not parse either.


def _parse_leniently(text: str) -> list[ast.stmt | Unparsed]:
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


def _describe(error: Exception) -> str:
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
        reason = re.sub(r"(?<=line )\d+", lambda number: str(start + int(number[0])), _describe(error))
        if MERGE_MARKER.fullmatch(lines[line - 1].rstrip()):
            reason = "SyntaxError: this is a marker that a merge in git left behind"
        return Unparsed(line, reason, own[head], list(set(re.findall(r"\w+", "\n".join(own[:_MOST_LINES])))))
    return (ast.increment_lineno(module, start) if start else module).body


class Statement(NamedTuple):
    """Plain enough for `marshal`, so that one worker can hand its statements to the next."""

    line: int
    kind: str  # "import", "definition", "stub" (a function that only raises), "assignment", "other" or "broken"
    names: list[str]  # What it defines. For a broken one, the first words on its first line.
    code: CodeType | None
    error: str = ""
    words: Sequence[str] = ()  # For a broken one, all the names in its text.

    @property
    def is_action(self) -> bool:
        """Whether it does some work as the module loads."""
        return self.kind in ("assignment", "other")

    def binds(self) -> set[str]:
        if self.code is None or self.kind in ("definition", "stub"):
            return set(self.names)
        return {step.argval for step in dis.get_instructions(self.code) if step.opname == "STORE_NAME"}

    def mentions(self) -> set[str]:
        """Globals, attributes and modules, and strings that `getattr` could take for one."""
        found = set(self.words)
        for code in _codes_within(self.code):
            found.update(part for name in code.co_names for part in name.split("."))
            found.update(value for value in code.co_consts if isinstance(value, str) and value.isidentifier())
        return found


def parse_statements(text: str) -> list[ast.stmt | Unparsed]:
    parsed = _parse_leniently(text)
    return list(_without_leftover_stubs(parsed)) if "NotImplementedError" in text else parsed


def split_statements(text: str, filename: str, parsed: list[ast.stmt | Unparsed] | None = None) -> list[Statement]:
    """`parsed` saves parsing a text again."""
    found: list[Statement] = []
    has_many_lambdas = text.count("lambda") > _MOST_LAMBDAS
    for node in parse_statements(text) if parsed is None else parsed:
        if isinstance(node, Unparsed):
            found.append(_broken(node))
        else:
            found += [statement_of(part, filename, has_many_lambdas) for part in one_import_each(node)]
    return found


def operands(statements: Iterable[Statement], *operations: str) -> set[str]:
    """The names that these bytecode operations take, in the statements and in the functions inside them."""
    codes = (code for statement in statements for code in _codes_within(statement.code))
    return {step.argval for code in codes for step in dis.get_instructions(code) if step.opname in operations}


def globals_used(statements: Iterable[Statement]) -> set[str]:
    return operands(statements, "LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")


def shortfall(statements: list[Statement], name: str) -> str | None:
    """Why an exercise is not finished, as far as its text shows. None if it looks finished."""
    found = [statement for statement in statements if name in statement.names]
    loaded = [statement for statement in found if statement.code][-1:]
    if loaded and loaded[0].kind != "stub":
        return "still has a NotImplementedError" if "NotImplementedError" in globals_used(loaded) else None
    if any(statement.code is None for statement in found):
        return "has a syntax error"
    return "is still a stub" if loaded else "is not defined"


def _codes_within(code: CodeType | None) -> list[CodeType]:
    codes = [code] if code else []
    for outer in codes:
        codes += [constant for constant in outer.co_consts if isinstance(constant, CodeType)]
    return codes


def one_import_each(node: ast.stmt) -> list[ast.stmt]:
    """`import a, b` as two statements. Any other statement as it is."""
    return [changed(node, names=[alias]) for alias in node.names] if isinstance(node, _Import) else [node]


def changed(node: Any, **fields: Any) -> Any:
    """A shallow copy of a node of a syntax tree, with other values in some fields."""
    made = ast.AST.__new__(type(node))
    vars(made).update(vars(node), **fields)
    return made


def _without_leftover_stubs(nodes: list[ast.stmt | Unparsed]) -> Iterator[ast.stmt | Unparsed]:
    """A copy of a definition that has more holes than the one above it does not undo that answer."""
    fewest: dict[str, int] = {}
    for node in nodes:
        if isinstance(node, Definition):
            holes = sum(map(_is_hole, ast.walk(node)))
            if holes > fewest.get(node.name, holes):
                continue
            fewest[node.name] = holes
        yield node


def _broken(fault: Unparsed) -> Statement:
    first_words = re.findall(r"\w+", fault.head.partition("(")[0])[:3]
    more = f" (and {fault.more:,} more after it)" if fault.more else ""
    return Statement(fault.line, "broken", first_words, None, fault.reason + more, fault.words)


def _lambda_depth(statement: ast.stmt) -> int:
    deepest, waiting = 0, list[tuple[ast.AST, int]]([(statement, 0)])
    while waiting:
        node, depth = waiting.pop()
        deepest = max(deepest, depth)
        waiting += [(child, depth + isinstance(child, ast.Lambda)) for child in ast.iter_child_nodes(node)]
    return deepest


def compile_node(node: ast.stmt, filename: str) -> CodeType:
    """Annotations are not evaluated, so an undefined name in one is as harmless as it is from Python 3.14."""
    flags = __future__.annotations.compiler_flag
    with warnings.catch_warnings(action="ignore"):
        return compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True)


def statement_of(node: ast.stmt, filename: str, has_many_lambdas: bool = False) -> Statement:
    kind, names = _classify(node)
    try:
        if has_many_lambdas and _lambda_depth(node) > _MOST_LAMBDAS:
            raise RecursionError
        return Statement(node.lineno, kind, names, compile_node(node, filename))
    except UNREADABLE as error:
        return Statement(getattr(error, "lineno", None) or node.lineno, "broken", names, None, _describe(error))


def _classify(node: ast.stmt) -> tuple[str, list[str]]:
    """A statement's kind, and the names that it defines."""
    if isinstance(node, Definition):
        return "stub" if _is_stub(node) else "definition", [node.name]
    if isinstance(node, _Import):
        return "import", [node.names[0].asname or node.names[0].name]
    if isinstance(node, ast.Try | ast.If) and any(isinstance(part, _Import) for part in node.body):
        return "import", []
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        return "assignment", [target.id for target in targets if isinstance(target, ast.Name)]
    return "other", []


def _is_stub(node: Definition) -> bool:
    if isinstance(node, ast.ClassDef):
        return False
    match node.body[1:] if ast.get_docstring(node, clean=False) else node.body:
        case [] | [ast.Pass()]:
            return True
        case [ast.Expr(ast.Constant(value))]:
            return value is Ellipsis
        case [only]:
            return _is_hole(only)
    return False


def _is_hole(node: ast.AST) -> bool:
    match node:
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
    return False
