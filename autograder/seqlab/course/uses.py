"""Which definitions a piece of the course's code uses, read from its text."""

import ast
import functools
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from pathlib import PurePath
from typing import TypeVar

from seqcheck.source.statements import Definition, one_import_each

T = TypeVar("T")
Symbol = tuple[str, str]  # A module, and a name in it.
Code = Sequence[ast.stmt | ast.expr]
STUDENT = "student"  # The module of `student.name`, as a test reaches an exercise.


@functools.lru_cache(256)
def statements(text: str) -> list[ast.stmt]:
    """None for a file that does not parse: whatever runs it says so better."""
    with suppress(SyntaxError):
        return ast.parse(text).body
    return []


def reach(start: Iterable[T], neighbours: Callable[[T], Set[T]]) -> set[T]:
    """These things, their neighbours, the neighbours of those, and so on."""
    found = new = set(start)
    while new := {other for thing in new for other in neighbours(thing)} - found:
        found = found | new
    return found


def used_by(start: Iterable[Symbol], modules: Mapping[str, str], but: Set[Symbol] = frozenset()) -> set[Symbol]:
    """These symbols and all that they use, in modules that import each other flat. The search does not enter `but`."""

    def neighbours(symbol: Symbol) -> set[Symbol]:
        module, name = symbol
        return _direct_uses(modules.get(module, ""), module).get(name, set()) - but

    return reach(start, neighbours)


@functools.lru_cache(256)
def _direct_uses(text: str, module: str) -> dict[str, set[Symbol]]:
    uses: dict[str, set[Symbol]] = defaultdict(set)
    for node in (part for whole in statements(text) for part in one_import_each(whole)):
        for name in names_bound(node):
            uses[name] |= symbols_in(node, module)
    return uses


def support_of(text: str, name: str, exercises: Collection[str]) -> list[ast.stmt]:
    """One definition, and the imports, constants and helpers that it may use, but nothing of the other exercises."""
    body = [part for whole in statements(text) for part in one_import_each(whole)]
    variables = names_bound(*(node for node in body if isinstance(node, ast.Assign | ast.AnnAssign)))
    makes = {node: names_bound(node) | (_names_altered(node) & variables) for node in body}

    def neighbours(user: str) -> set[str]:
        return {used for node in body if user in makes[node] for used in names_in(node) if used not in exercises}

    wanted = reach([name, "*"], neighbours)  # A star import may bring any name.
    return [node for node in body if makes[node] & wanted]


def _names_altered(statement: ast.stmt) -> set[str]:
    """The objects that a statement fills in as its module loads, as `TABLE[key] = 1` and `TABLE.update(...)` do."""
    found = set()
    for node in [] if isinstance(statement, Definition) else ast.walk(statement):
        match node:
            case ast.Subscript(target, ctx=ast.Store()) | ast.Expr(ast.Call(ast.Attribute(target))):
                found |= names_in(target)
    return found


@functools.lru_cache(64)
def standalone(text: str, name: str, exercises: tuple[str, ...]) -> str:
    """The same as a module of its own."""
    return "\n".join(["from __future__ import annotations", *map(ast.unparse, support_of(text, name, exercises))])


def names_bound(*nodes: ast.stmt) -> set[str]:
    """The names that some top-level statements define, import or assign to."""
    found = set()
    for node in nodes:
        if isinstance(node, Definition):
            found.add(node.name)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            found |= {alias.asname or alias.name.partition(".")[0] for alias in node.names}
        else:
            found |= names_in(node, ast.Store)
    return found


def names_in(node: ast.AST, context: type[ast.expr_context] = ast.expr_context) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, context)}


def symbols_in(node: ast.AST, module: str) -> set[Symbol]:
    """What some code of a module names, less its own variables."""
    found, variables = set(), set()
    for part in ast.walk(node):
        match part:
            case ast.arg(arg=name) if module == "cases":  # A scenario's parameters name the student's definitions.
                found.add((STUDENT, name))
                variables.add((module, name))
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                variables.add((module, name))
            case ast.Name(id=name):
                found.add((module, name))
            case ast.Attribute(value=ast.Name(id=owner), attr=name):
                found.add((owner, name))
            case ast.ImportFrom(module=str(source), names=aliases):
                found |= {(source, alias.name) for alias in aliases}
    return found - variables


@functools.lru_cache(256)
def imports(text: str, certain: bool = False) -> frozenset[Symbol]:
    """What a module imports. The `certain` imports are under no `if` or `try`. A whole module has the name ""."""
    nodes: list[ast.AST] = [*statements(text)]
    for node in nodes:
        if not (certain and isinstance(node, ast.If | ast.Try)):
            nodes += [part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.expr)]
    modules = frozenset((alias.name, "") for node in nodes if isinstance(node, ast.Import) for alias in node.names)
    return modules.union(*(symbols_in(node, "") for node in nodes if isinstance(node, ast.ImportFrom)))


def taken_from(module: str, texts: Iterable[str]) -> set[str]:
    """The names that any of these texts import from a module."""
    return {name for text in texts for source, name in imports(text) if source == module}


def exercise_parts(text: str) -> Iterator[tuple[str, Code]]:
    """The code in a file of tests that may belong to one exercise, with that name: tests, and entries of tables."""
    constants: dict[str, str] = {}
    for node in statements(text):
        match node:
            case ast.Assign(targets=[ast.Name(id=constant)], value=ast.Constant(value=str(name))):
                constants[constant] = name
            case ast.Assign(targets=[ast.Name(id="pytestmark")], value=marks):
                yield from ((name, statements(text)) for name in _marked(marks))
            case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(name)))]):
                yield name, [node]
            case ast.Assign(value=ast.Dict() as table) | ast.AnnAssign(value=ast.Dict() as table):
                for key, value in zip(table.keys, table.values):
                    if isinstance(key, ast.Constant) and isinstance(key.value, str):
                        yield key.value, [key, value]
                    elif isinstance(key, ast.Name) and key.id in constants:
                        yield constants[key.id], [key, value]
            case _ if isinstance(node, Definition):
                yield from ((name, [node]) for mark in node.decorator_list for name in _marked(mark))


def _marked(marks: ast.expr) -> Iterator[str]:
    for node in ast.walk(marks):
        match node:
            case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]):
                if ast.unparse(function).rpartition(".")[2] == "exercise":
                    yield name


def retired_names(text: str) -> set[str]:
    """What a file of tests takes from the kit of version 1.0, which `seqlab upgrade` converts."""
    if not re.search(r"seqcheck[^)]*(call|smallest|checks|\*)", text) and "seqcheck." not in text:
        return set()  # Most files end here, without being parsed.
    symbols = imports(text).union(*(symbols_in(node, "") for node in statements(text)))
    taken = {name for module, name in symbols if module == "seqcheck"}
    taken |= {module.removeprefix("seqcheck.") for module, _ in symbols if module.startswith("seqcheck.")}
    if "*" in taken:
        taken |= {name for module, name in symbols if not module} - names_bound(*statements(text)) - {"checks"}
    return taken & {"call", "smallest", "checks"}


def holds_probes(path: PurePath, text: str) -> bool:
    return path.match("tests/probes.py") and "PROBES" in names_bound(*statements(text))
