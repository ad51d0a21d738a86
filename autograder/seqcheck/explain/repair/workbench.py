"""A student's functions as syntax trees that can be edited, compiled and put in place of the loaded code."""

import __future__

import ast
import inspect
import itertools
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from seqcheck.explain.repair.borrowing import borrowed
from seqcheck.explain.repair.edits import Edit, changed, put
from seqcheck.explain.repair.expressions import Expressions
from seqcheck.explain.repair.statements import insertions, moves
from seqcheck.source.blocks import find_definitions, with_unix_lines
from seqcheck.source.loader import Loader
from seqcheck.source.program import Source

BORROWED = 5  # The tier of edits that come from right solutions. The student's own are tiers 1 to 4.
_LARGEST = 2500  # Nodes of a function that is still searched.


class Step(NamedTuple):
    """One edit, named so that another process can make it again from the student's text alone."""

    filename: str
    line: int  # Of the function's `def`.
    tier: int
    number: int


@dataclass(eq=False)
class Function:
    source: Source
    top: ast.FunctionDef | ast.ClassDef  # The top-level statement: itself, or its class.
    node: ast.FunctionDef

    @cached_property
    def size(self) -> int:
        return sum(isinstance(node, ast.expr | ast.stmt) for node in ast.walk(self.node))

    def holds(self, filename: str, line: int) -> bool:
        return filename == self.source.filename and self.node.lineno <= line <= (self.node.end_lineno or line)

    def compiled(self, node: ast.FunctionDef | None = None) -> CodeType:
        """The code of this function, or of another tree for it. A method is compiled within its class."""
        node = node or self.node
        code = compile_statement(node if self.top is self.node else changed(self.top, body=[node]), self.source)
        for name in [self.top.name] if self.top is self.node else [self.top.name, node.name]:
            code = next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name)
        return code

    @cached_property
    def loaded(self) -> Any:
        """The function object that runs, beneath any decorators. None if it did not load."""
        modules = [m for m in list(sys.modules.values()) if vars(m).get("__file__") == self.source.filename]
        found: Any = vars(modules[0]).get(self.top.name) if modules else None
        if self.top is not self.node:
            found = inspect.getattr_static(found, self.node.name, None)
        found = inspect.unwrap(getattr(found, "fget", found))
        return found if isinstance(found, FunctionType) and found.__code__.co_filename == self.source.filename else None


def compile_statement(node: ast.stmt, source: Source) -> CodeType:
    flags = __future__.annotations.compiler_flag
    return compile(ast.Module([node], []), source.filename, "exec", flags, dont_inherit=True)


class Workbench:
    """Making one runs none of the student's code. `donors` are the texts of modules with right solutions."""

    def __init__(self, loader: Loader, donors: list[str]) -> None:
        self.loader, self.donors = loader, donors
        self._functions: dict[tuple[str, str], list[Function]] = {}
        warnings.simplefilter("ignore", SyntaxWarning)  # Many an edit draws one.
        own = {name: source for name, source in loader.program.modules.items() if name not in loader.program.given}
        sources = dict.fromkeys(source for name, source in own.items() if name not in loader.manifest.earlier)
        self._blocks = {source: find_definitions(with_unix_lines(source.text)) for source in sources}

    def functions(self, names: set[str]) -> list[Function]:
        """Those that these top-level definitions hold, in the order of the text."""
        found = []
        for source, blocks in self._blocks.items():
            for name in (name for name in blocks if name in names):
                if (source.filename, name) not in self._functions:
                    text = "\n" * blocks[name].lines.start + blocks[name].text
                    self._functions[source.filename, name] = list(_parse_functions(source, text))
                found += self._functions[source.filename, name]
        return found

    def function_at(self, filename: str, line: int) -> Function:
        blocks = next(blocks for source, blocks in self._blocks.items() if source.filename == filename)
        names = {name for name, block in blocks.items() if block.lines.start < line <= block.lines.stop}
        return next(function for function in self.functions(names) if function.holds(filename, line))

    def edits(self, function: Function, tier: int) -> Iterator[Edit]:
        node = function.node
        if tier == BORROWED:
            return borrowed(node, self._donors_for(function))
        within = Expressions(node, list(self._blocks[function.source]))
        if tier == 1:
            return itertools.chain(within.first(), moves(node))
        if tier == 3:
            return itertools.chain(insertions(node), within.third())
        return within.second() if tier == 2 else within.fourth()

    def edit(self, step: Step) -> tuple[Function, Edit]:
        function = self.function_at(step.filename, step.line)
        return function, next(itertools.islice(self.edits(function, step.tier), step.number, None))

    def mend(self, steps: list[Step]) -> list[dict[str, Any]]:
        """Make these edits for good, before the program is loaded, and say what each did."""
        made = []
        for step in steps:
            function, edit = self.edit(step)
            before = ast.unparse(function.node)
            put(edit.changes())
            statements, top = self.loader.split(function.source), function.top
            for index, statement in enumerate(statements):
                if statement.code and statement.line == top.lineno:
                    statements[index] = statement._replace(code=compile_statement(top, function.source))
            texts = {"before": before, "after": ast.unparse(function.node)}
            made.append({"name": top.name, "lines": list(edit.lines), "is_slip": edit.is_slip, **texts})
        return made

    def _donors_for(self, function: Function) -> list[ast.FunctionDef]:
        blocks = [block for text in self.donors if (block := find_definitions(text).get(function.top.name))]
        found = [other.node for block in blocks for other in _parse_functions(function.source, block.text)]
        return [node for node in found if node.name == function.node.name]


def _parse_functions(source: Source, text: str) -> Iterator[Function]:
    try:
        top = ast.parse(text).body[0]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    if isinstance(top, ast.FunctionDef | ast.ClassDef):
        nodes = top.body if isinstance(top, ast.ClassDef) else [top]
        functions = [Function(source, top, node) for node in nodes if isinstance(node, ast.FunctionDef)]
        yield from (function for function in functions if function.size <= _LARGEST)
