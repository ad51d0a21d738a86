"""A patch, as data that can go to another process, which makes the same changes again from the student's text."""

import ast
import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from seqcheck.explain.repair.expressions import Expressions
from seqcheck.explain.repair.mutation import Mutation, put
from seqcheck.explain.repair.statements import insertions, moves
from seqcheck.source.program import Function, Place, Program, Source


class Typo(NamedTuple):
    """A slip of spelling, punctuation or indent, or a missing import. Mending it moves no line."""

    filename: str
    lines: tuple[tuple[int, str], ...]  # Each with its right text. An import is a line past the end.
    shown: int  # The line to look at.
    hint: str
    name: str  # Of the definition that it is in, or that is imported.

    def mended(self, source: Source) -> Source:
        return source.with_lines(dict(self.lines))


class Edit(NamedTuple):
    """One mutation, by its number among those of a function. So it can carry no code."""

    filename: str
    function: int  # The line of its `def`.
    tier: int
    line: int  # Of the expressions that the tier's mutations are of. Those of whole statements have 0.
    number: int


@dataclass(frozen=True)
class Patch:
    typos: tuple[Typo, ...] = ()
    edits: tuple[Edit, ...] = ()  # Of the text without its typos.
    places: tuple[Place, ...] = ()
    topics: tuple[str, ...] = ()  # Of the edits.
    changes_idea: bool = False  # It puts another algorithm in place of the student's.
    picks_a_guess: bool = False  # The code held several versions of a step, and it only chooses among them.

    def __bool__(self) -> bool:
        return bool(self.typos or self.edits)

    def then(self, other: "Patch") -> "Patch":
        return Patch(
            self.typos + other.typos,
            self.edits + other.edits,
            self.places + other.places,
            self.topics + other.topics,
            self.changes_idea or other.changes_idea,
            self.picks_a_guess or other.picks_a_guess,
        )


def without_typos(modules: dict[str, Source], typos: tuple[Typo, ...]) -> dict[str, Source]:
    for typo in typos:
        modules = {name: typo.mended(s) if s.filename == typo.filename else s for name, s in modules.items()}
    return modules


class Mutator:
    """The mutations of a function as its tree now is. There are tens of thousands, so they are made on demand."""

    WITHIN_LINES, MOVES, INSERTIONS = (1, 2, 3, 4), 5, 6  # The tiers.

    def __init__(self, program: Program, function: Function) -> None:
        module = [top for top in program.tree(function.source) if isinstance(top, ast.stmt)]
        self.function, self.expressions = function, Expressions(function.node, module)

    def at(self, tier: int, line: int = 0) -> Iterator[tuple[Edit, Mutation]]:
        node, of_statements = self.function.node, {self.MOVES: moves, self.INSERTIONS: insertions}
        found = of_statements[tier](node) if tier in of_statements else self.expressions.at(tier, line)
        for number, mutation in enumerate(found):
            yield Edit(self.function.source.filename, node.lineno, tier, line, number), mutation


def apply_edits(program: Program, edits: list[Edit]) -> list[tuple[str, str]]:
    """Make them for good, before the program is loaded. Gives the definition that each changed, and its diff."""
    made = []
    for edit in edits:
        function = program.function_at((edit.filename, edit.function))
        _, mutation = list(Mutator(program, function).at(edit.tier, edit.line))[edit.number]
        before = ast.unparse(function.node)
        put(mutation.changes())
        program.recompile(function)
        made.append((function.top.name, diff(before, ast.unparse(function.node))))
    return made


def diff(before: str, after: str) -> str:
    return "\n".join(list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm=""))[3:])
