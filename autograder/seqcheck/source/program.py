"""A student's work, from modules or from a notebook: its text, its syntax trees and what each definition uses."""

import ast
import functools
import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from seqcheck.source.blocks import CELL, bare_code, with_unix_lines
from seqcheck.source.newer_python import newer_features
from seqcheck.source.statements import Statement, Unparsed, changed, compile_node, parse_statements, split_statements

Place = tuple[str, int]  # A file and a line.
_MAGIC_LINE = re.compile(r"^([ \t]*+)(?:%time (.*)|[%!?].*|[\w.]++\?+)$", re.MULTILINE)
_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "writefile", "file", "prun")


@dataclass(frozen=True)
class Source:
    filename: str
    text: str

    def lines(self) -> list[str]:
        return with_unix_lines(self.text).split("\n")

    def with_lines(self, changes: dict[int, str]) -> "Source":
        """With other texts for these lines. One past the end is added."""
        return Source(self.filename, "\n".join((dict(enumerate(self.lines(), 1)) | changes).values()))

    def place(self, line: int) -> str:
        """Where a line is, as the student would look for it."""
        cell, line = self.cell_and_line(line)
        return f"{self.filename}, line {line}" if cell is None else f"{self.filename}, cell {cell}, line {line}"

    def cell_and_line(self, line: int) -> tuple[int | None, int]:
        """In a notebook, a line is counted within its cell."""
        heads = _cell_heads(self.text) if self.filename.lower().endswith(".ipynb") else []
        if above := bisect_right(heads, line, key=lambda head: head[0]):
            start, number = heads[above - 1]
            return number, line - start
        return None, line

    def too_new_for(self, version: tuple[int, int]) -> list[str]:
        """What it uses that this version of Python lacks, each with its place."""
        return [f"{self.place(feature.line)}: {feature}" for feature in newer_features(self.text, version)]


@functools.lru_cache(4)
def _cell_heads(text: str) -> list[tuple[int, int]]:
    """The line of each cell's head, and the cell's number."""
    lines = enumerate(text.split("\n"), 1)
    return [(number, int(head[1])) for number, line in lines if (head := re.fullmatch(rf"{CELL}(\d{{1,9}})", line))]


@dataclass(eq=False)
class Function:
    """A function of the student's, or a method of one of their classes, as a syntax tree."""

    source: Source
    top: ast.FunctionDef | ast.ClassDef  # The top-level statement: itself, or its class.
    node: ast.FunctionDef

    @functools.cached_property
    def size(self) -> int:
        return sum(isinstance(node, ast.expr | ast.stmt) for node in ast.walk(self.node))

    def holds(self, place: Place) -> bool:
        filename, line = place
        return filename == self.source.filename and self.node.lineno <= line <= (self.node.end_lineno or line)

    def compiled(self, body: list[ast.stmt] | None = None) -> CodeType:
        """The code of this function as its tree now is, or with another body. A method is compiled in its class."""
        node = changed(self.node, body=body or self.node.body, returns=None)
        code = compile_node(node if self.top is self.node else changed(self.top, body=[node]), self.source.filename)
        for name in [self.top.name] if self.top is self.node else [self.top.name, node.name]:
            code = next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name)
        return code


@dataclass(eq=False)
class Program:
    """A student's text, parsed once, with its definitions and what each of them uses.

    Names with equal sources are one module: that is how a notebook answers to several. A helper package has dotted
    names, such as `helpers.util`, and `helpers` is its `__init__.py`, if it has one.
    """

    modules: dict[str, Source]
    given: dict[str, Source] = field(default_factory=dict)  # Trusted, and free to import anything.
    replacements: dict[str, str] = field(default_factory=dict)  # Source that takes the place of an exercise.

    def __post_init__(self) -> None:
        self.sources = {source.filename: source for source in self.modules.values()}
        self.compiled: dict[str, list[Statement]] = {}  # By file name, as the trees are.
        self._trees: dict[str, list[ast.stmt | Unparsed]] = {}

    def with_source(self, source: Source) -> "Program":
        """The same, with another text for one file."""
        modules = {name: source if old.filename == source.filename else old for name, old in self.modules.items()}
        other = Program(modules, self.given, self.replacements)
        other.compiled = {file: rows for file, rows in self.compiled.items() if file != source.filename}
        other._trees = {file: tree for file, tree in self._trees.items() if file != source.filename}
        return other

    def tree(self, source: Source) -> list[ast.stmt | Unparsed]:
        if source.filename not in self._trees:
            self._trees[source.filename] = parse_statements(source.text)
        return self._trees[source.filename]

    def statements(self, source: Source) -> list[Statement]:
        if source.filename not in self.compiled:
            self.compiled[source.filename] = split_statements(source.text, source.filename, self.tree(source))
        return self.compiled[source.filename]

    def functions(self, names: Collection[str]) -> list[Function]:
        """Those that the last top-level definitions of these names hold, in the order of the text."""
        found = []
        for source in dict.fromkeys(source for name, source in self.modules.items() if name not in self.given):
            if any(name in names for statement in self.statements(source) for name in statement.names):
                tops = [node for node in self.tree(source) if isinstance(node, ast.FunctionDef | ast.ClassDef)]
                for top in {node.name: node for node in tops if node.name in names}.values():
                    nodes = top.body if isinstance(top, ast.ClassDef) else [top]
                    found += [Function(source, top, node) for node in nodes if isinstance(node, ast.FunctionDef)]
        return found

    def function_at(self, place: Place) -> Function:
        names = {name for statement in self.statements(self.sources[place[0]]) for name in statement.names}
        return next(function for function in self.functions(names) if function.holds(place))

    def recompile(self, function: Function) -> None:
        """Have a change to its tree take effect when the program is loaded."""
        statements = self.statements(function.source)
        for index, statement in enumerate(statements):
            if statement.code and statement.line == function.top.lineno:
                statements[index] = statement._replace(code=compile_node(function.top, function.source.filename))

    def reach(self, names: Iterable[str], stop: Collection[str] = ()) -> set[str]:
        """These names and all that they may use, but not through those in `stop`. It errs on the side of too many."""
        found = set(names)
        waiting = list(found)
        while waiting:
            new = self._uses.get(waiting.pop(), set()) - found
            found |= new
            waiting += new.difference(stop)
        return found

    def own_code(self, name: str, exercises: Collection[str]) -> set[str]:
        """An exercise and the helpers that it may use, without the other exercises."""
        return {name} | self.reach([name], stop=exercises).difference(exercises)

    @functools.cached_property
    def variables(self) -> set[str]:
        """The names that top-level code gives a value to."""
        return {name for statement in self._all_statements() if statement.is_action for name in statement.binds()}

    @functools.cached_property
    def _uses(self) -> dict[str, set[str]]:
        uses: dict[str, set[str]] = defaultdict(set)
        for statement in self._all_statements():
            mentioned = statement.mentions()
            altered = mentioned & self.variables if statement.is_action else set()  # As `TABLE["x"] = f` does.
            for name in statement.binds() | altered:
                uses[name] |= mentioned
        return uses

    def _all_statements(self) -> list[Statement]:
        return [statement for source in self.sources.values() for statement in self.statements(source)]


def text_of(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")


def read_cells(text: str) -> list[dict[str, Any]]:
    """A notebook's cells, each with its `source` as one string. Raises ValueError if the text is no notebook."""
    try:
        return [{**cell, "source": "".join(cell.get("source") or "")} for cell in json.loads(text)["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it is not a readable Jupyter notebook") from error


def notebook_source(filename: str, text: str) -> Source:
    """A notebook's code cells as one module, without IPython's own syntax."""
    cells = enumerate(read_cells(text), 1)
    parts = [
        f"{CELL}{number}\n{python_of(cell['source'])}\n" for number, cell in cells if cell.get("cell_type") == "code"
    ]
    return Source(filename, "".join(parts).encode(errors="replace").decode())


def python_of(cell: str) -> str:
    """A cell with `%magic` and `!shell` lines made harmless. Lines keep their numbers."""
    cell = with_unix_lines(cell)
    cell = re.sub(r"""(?m)^((check|hint|show)\(["']\w+["']\)|export\(\))$""", "", cell)  # Calls of the kit.
    if magic := re.match(r"\s*%%(\w+).*", cell):
        cell = "\n" * magic[0].count("\n") + cell[magic.end() :] if magic[1] in _PYTHON_CELL_MAGICS else ""
    if not _MAGIC_LINE.search(cell):
        return cell
    code = bare_code(cell)

    def harmless(match: re.Match[str]) -> str:
        """A line may also start with `%` or `!=` in the middle of an expression or a string."""
        continues = match.start() > 0 and code[match.start() - 1] != "\n"
        return match[0] if continues else match[1] + (match[2] or "pass")

    return _MAGIC_LINE.sub(harmless, cell)
