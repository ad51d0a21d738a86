"""Which definitions a piece of the course's code uses, read from its text."""

import ast
import functools
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from pathlib import PurePath

from seqcheck.source.statements import Definition
from seqlab.course.stubs import names_bound

Symbol = tuple[str, str]  # A module, and a name in it.
Code = Sequence[ast.stmt | ast.expr]
STUDENT = "student"  # The module of `student.name`, as a test reaches an exercise.


@functools.lru_cache(256)
def statements(text: str) -> list[ast.stmt]:
    """None for a file that does not parse: whatever runs it says so better."""
    with suppress(SyntaxError):
        return ast.parse(text).body
    return []


class Uses:
    """Follows names through modules that import each other flat."""

    def __init__(self, modules: Mapping[str, str]) -> None:
        self._modules = modules
        self._direct: dict[str, dict[str, set[Symbol]]] = {}

    def of(self, start: set[Symbol], but: Set[Symbol] = frozenset()) -> set[Symbol]:
        """These symbols and all that they use, directly or not. The search does not enter `but`."""
        found, waiting = set(start), list(start)
        while waiting:
            module, name = waiting.pop()
            new = self._table(module).get(name, set()) - found - but
            found |= new
            waiting += new
        return found

    def _table(self, module: str) -> dict[str, set[Symbol]]:
        if module not in self._direct:
            table = self._direct[module] = {}
            for node in statements(self._modules.get(module, "")):
                if isinstance(node, ast.ImportFrom):
                    table |= {alias.asname or alias.name: {(node.module or "", alias.name)} for alias in node.names}
                    continue
                used = symbols_in(node, module)
                for name in names_bound(node):
                    table.setdefault(name, set()).update(used)
        return self._direct[module]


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


def imports(text: str, certain: bool = False) -> set[Symbol]:
    """What a module imports. The `certain` imports are under no `if` or `try`. A whole module has the name ""."""
    nodes: list[ast.AST] = [*statements(text)]
    for node in nodes:
        if not (certain and isinstance(node, ast.If | ast.Try)):
            nodes += [part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.expr)]
    modules = {(alias.name, "") for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    return modules.union(*(symbols_in(node, "") for node in nodes if isinstance(node, ast.ImportFrom)))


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
        own = {name for node in statements(text) for name in names_bound(node)}
        taken |= {name for module, name in symbols if not module} - own - {"checks"}
    return taken & {"call", "smallest", "checks"}


def holds_probes(path: PurePath, text: str) -> bool:
    return path.match("tests/probes.py") and any("PROBES" in names_bound(node) for node in statements(text))
