"""Compiling a module as separate top-level statements, so that one that is wrong spoils nothing else."""

import __future__

import ast
import copy
import dis
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from types import CodeType
from typing import NamedTuple

from seqcheck.source.parsing import UNREADABLE, Unparsed, describe_error, parse_leniently

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_Import = ast.Import | ast.ImportFrom
_MOST_LAMBDAS = 500  # Within one another. Python compiles more, but slowly, and cannot store the result.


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
    parsed = parse_leniently(text)
    return list(_without_leftover_stubs(parsed)) if "NotImplementedError" in text else parsed


def split_statements(text: str, filename: str, parsed: list[ast.stmt | Unparsed] | None = None) -> list[Statement]:
    """`parsed` saves parsing a text again."""
    found: list[Statement] = []
    many_lambdas = text.count("lambda") > _MOST_LAMBDAS
    with warnings.catch_warnings(action="ignore"):
        for node in parse_statements(text) if parsed is None else parsed:
            if isinstance(node, Unparsed):
                found.append(_broken(node))
                continue
            if many_lambdas and _lambda_depth(node) > _MOST_LAMBDAS:
                found.append(
                    Statement(node.lineno, "broken", _classify(node)[1], None, describe_error(RecursionError()))
                )
                continue
            found += [_compile(part, filename) for part in one_import_each(node)]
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


def one_import_each(node: ast.stmt) -> Iterator[ast.stmt]:
    """`import a, b` as two statements. Any other statement as it is."""
    if isinstance(node, _Import):
        for alias in node.names:
            part = copy.copy(node)
            part.names = [alias]
            yield part
    else:
        yield node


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


def _compile(node: ast.stmt, filename: str) -> Statement:
    """Annotations are not evaluated, so an undefined name in one is as harmless as it is from Python 3.14."""
    kind, names = _classify(node)
    try:
        code = compile(
            ast.Module([node], []), filename, "exec", __future__.annotations.compiler_flag, dont_inherit=True
        )
    except UNREADABLE as error:
        return Statement(getattr(error, "lineno", None) or node.lineno, "broken", names, None, describe_error(error))
    return Statement(node.lineno, kind, names, code)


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
