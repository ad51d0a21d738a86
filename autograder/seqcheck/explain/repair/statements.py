"""Mutations of whole statements: one dropped, moved across an indent, repeated elsewhere or forgotten."""

import ast
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from seqcheck.explain.repair import rules
from seqcheck.explain.repair.mutation import FieldChange, Mutation, build, parse, variables_of
from seqcheck.source.dataflow import LOOPS, is_inert
from seqcheck.source.statements import changed

_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return)
_EFFECTS = {"reverse": "list", "sort": "list", "zero_grad": "other", "train": "other", "eval": "other"}


@dataclass(frozen=True)
class Body:
    """A list of statements, such as the body of a loop."""

    owner: Any
    field: str
    outer: "Body | None"

    @property
    def statements(self) -> list[ast.stmt]:
        return list(getattr(self.owner, self.field))

    @property
    def in_loop(self) -> bool:
        return isinstance(self.owner, LOOPS) or bool(self.outer and self.outer.in_loop)

    def becomes(self, statements: list[ast.stmt]) -> FieldChange:
        filler: list[ast.stmt] = [] if self.field == "orelse" else [ast.Pass()]
        for statement in statements or filler:
            if not hasattr(statement, "lineno"):
                ast.fix_missing_locations(ast.copy_location(statement, self.statements[0]))
        return self.owner, self.field, statements or filler

    def without(self, statement: ast.stmt) -> list[ast.stmt]:
        return [other for other in self.statements if other is not statement]

    def around(self, index: int) -> tuple[int, ...]:
        """The lines on both sides of the gap before a statement."""
        return (self._above[index], *(statement.lineno for statement in self.statements[index : index + 1]))

    @cached_property
    def _above(self) -> list[int]:
        """The line above each gap."""
        lines = [self.owner.lineno]
        for statement in self.statements:
            lines.append(lines[-1] if is_inert(statement) else _last_line(statement))
        return lines

    def insertion(self, index: int, pattern: Any, bound: dict[str, ast.expr], needs: tuple[Any, ...] = ()) -> Mutation:
        def changes() -> list[FieldChange]:
            new = build(parse(pattern), bound) if isinstance(pattern, str) else pattern
            return [self.becomes([*self.statements[:index], new, *self.statements[index:]])]

        return Mutation(rules.MISSING, self.around(index), changes, needs)


def _last_line(statement: ast.stmt) -> int:
    return max(node.lineno for node in ast.walk(statement) if isinstance(node, ast.stmt))


def blocks_of(owner: ast.AST, outer: Body | None = None) -> Iterator[Body]:
    for field in ("body", "orelse"):
        if isinstance(getattr(owner, field, None), list) and getattr(owner, field):
            block = Body(owner, field, outer)
            yield block
            for statement in block.statements:
                yield from blocks_of(statement, block)
    for handler in getattr(owner, "handlers", []):
        yield from blocks_of(handler, outer)


def _moved(statement: ast.stmt, *new: tuple[Body, list[ast.stmt]]) -> Mutation:
    return Mutation(rules.PLACE, (statement.lineno,), lambda: [block.becomes(statements) for block, statements in new])


def moves(function: ast.FunctionDef) -> Iterator[Mutation]:
    for block in blocks_of(function):
        statements = block.statements
        yield from _several_outwards(block)
        for index, statement in enumerate(statements):
            if is_inert(statement):
                continue
            before, after = statements[:index], statements[index + 1 :]
            yield replace(_moved(statement, (block, before + after)), topic=rules.NEEDLESS)
            if after:
                swapped = _moved(statement, (block, [*before, after[0], statement, *after[1:]]))
                yield replace(swapped, lines=(statement.lineno, after[0].lineno))
            for variant in _other_keywords(statement):
                yield replace(_moved(statement, (block, [*before, *variant, *after])), topic=rules.CONDITION)
            yield from _outwards(block, statement)
            yield from _inwards(block, index)


def _other_keywords(statement: ast.stmt) -> Iterator[list[ast.stmt]]:
    """`if` for `while` and for `elif`, and an `else` that should be none."""
    if isinstance(statement, ast.If) and not statement.orelse:
        yield [ast.While(statement.test, statement.body, [])]
    if isinstance(statement, ast.While):
        yield [ast.If(statement.test, statement.body, [])]
    if isinstance(statement, ast.If) and statement.orelse:
        yield [changed(statement, orelse=[]), *statement.orelse]


def _outwards(block: Body, statement: ast.stmt) -> Iterator[Mutation]:
    """To just after or just before one of the statements that enclose it."""
    inner = block
    while outer := inner.outer:
        if inner.owner in outer.statements:
            at = outer.statements.index(inner.owner)
            for index in (at + 1, at):
                moved = [*outer.statements[:index], statement, *outer.statements[index:]]
                yield _moved(statement, (block, block.without(statement)), (outer, moved))
        inner = outer


def _inwards(block: Body, index: int) -> Iterator[Mutation]:
    """To the end of a block of the statement above, or to the start of a loop further down."""
    statement, rest = block.statements[index], (block, block.without(block.statements[index]))
    for above in block.statements[max(index - 1, 0) : index]:
        for inner in blocks_of(above, block):
            yield _moved(statement, rest, (inner, [*inner.statements, statement]))
        if isinstance(above, (*LOOPS, ast.If)):
            yield from _several_inwards(block, index, Body(above, "body", block))
        if isinstance(above, ast.If) and not above.orelse:
            yield _moved(statement, rest, (Body(above, "orelse", block), [statement]))
    for below in block.statements[index + 1 :] if isinstance(statement, _SIMPLE) else []:
        for inner in (inner for inner in blocks_of(below, block) if isinstance(inner.owner, LOOPS)):
            moved = _moved(statement, rest, (inner, [statement, *inner.statements]))
            yield replace(moved, lines=(statement.lineno, inner.owner.lineno))


def _several_inwards(block: Body, index: int, inner: Body) -> Iterator[Mutation]:
    statements = block.statements
    for end in range(index + 2, min(index + 3, len(statements)) + 1):
        moved = statements[index:end]
        mutation = _moved(moved[0], (block, statements[:index] + statements[end:]), (inner, inner.statements + moved))
        yield replace(mutation, lines=tuple(statement.lineno for statement in moved))


def _several_outwards(block: Body) -> Iterator[Mutation]:
    """The last two or three statements of a block, to just after the statement that holds it."""
    statements, outer = block.statements, block.outer
    if outer and block.owner in outer.statements:
        after = outer.statements.index(block.owner) + 1
        for count in range(2, min(4, len(statements))):
            moved = statements[-count:]
            widened = [*outer.statements[:after], *moved, *outer.statements[after:]]
            mutation = _moved(moved[0], (block, statements[:-count]), (outer, widened))
            yield replace(mutation, lines=tuple(statement.lineno for statement in moved))


def insertions(function: ast.FunctionDef) -> Iterator[Mutation]:
    blocks, variables = list(blocks_of(function)), variables_of(function).values()
    short = [part for block in blocks for statement in block.statements for part in _short_parts(statement)]
    repeatable = {ast.dump(statement): statement for statement in short}
    for block in blocks:
        end = len(block.statements)
        if block.in_loop:
            yield from (block.insertion(end, pattern, {}) for pattern in ("break", "continue"))
            yield from (block.insertion(end, "V += 1", {"V": v}, ((v, "int"),)) for v in variables)
        for index in range(end + 1):
            if not (
                index and isinstance(block.statements[index - 1], ast.Return | ast.Break | ast.Continue | ast.Raise)
            ):
                yield from (block.insertion(index, statement, {}) for statement in repeatable.values())
    for block in blocks:
        if isinstance(block.owner, ast.If | ast.For) and not block.owner.orelse:
            yield from (_forgotten_else(block, statement) for statement in repeatable.values())
            if block.outer and block.outer.in_loop:
                steps = [build(parse("V += 1"), {"V": variable}) for variable in variables]
                yield from (_forgotten_else(block, ast.copy_location(step, block.owner)) for step in steps)
    yield from _forgotten_returns(blocks[0], variables_of(function))
    for block in blocks:
        yield from _forgotten_steps(block, list(variables))
        yield from _forgotten_conditions(block, list(variables)) if block.in_loop else ()


def _forgotten_steps(block: Body, variables: list[ast.Name]) -> Iterator[Mutation]:
    """A method that is called for its effect, or at the end of a loop, a value that is kept for the next round."""
    end = len(block.statements)
    for variable, (method, kind) in itertools.product(variables, _EFFECTS.items()):
        for index in dict.fromkeys([int(is_inert(block.statements[0])), end - 1, end]):
            yield block.insertion(index, f"V.{method}();", {"V": variable}, ((variable, kind),))
    for kept, current in itertools.permutations(variables, 2) if isinstance(block.owner, LOOPS) else ():
        yield block.insertion(end, "V = W", {"V": kept, "W": current}, ((kept, current),))


def _forgotten_conditions(block: Body, variables: list[ast.Name]) -> Iterator[Mutation]:
    """A statement that the first round of a loop should leave out."""
    statements = block.statements
    for (index, statement), variable in itertools.product(enumerate(statements), variables):
        if isinstance(statement, _SIMPLE):
            guarded = ast.If(variable, [statement], [])
            mutation = _moved(statement, (block, [*statements[:index], guarded, *statements[index + 1 :]]))
            yield replace(mutation, topic=rules.SPECIAL_CASE, needs=((variable, "int"),))


def _short_parts(statement: ast.stmt) -> Iterator[ast.stmt]:
    """A statement that is short enough to have been forgotten elsewhere. `a, b = 0, []` counts as two as well."""
    one_branch = isinstance(statement, ast.If) and len(statement.body + statement.orelse) == 1
    if one_branch or (isinstance(statement, _SIMPLE) and not is_inert(statement)):
        yield statement
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            yield from (changed(statement, targets=[target], value=value) for target, value in zip(targets, values))


def _forgotten_else(block: Body, statement: ast.stmt) -> Mutation:
    return Mutation(
        rules.MISSING,
        (*block.around(len(block.statements)), block.owner.lineno),
        lambda: [(block.owner, "orelse", [ast.fix_missing_locations(statement)])],
    )


def _forgotten_returns(body: Body, variables: dict[str, ast.Name]) -> Iterator[Mutation]:
    """At the end, or at the start for an empty argument. A copy of an argument may be forgotten there too."""
    end, start = len(body.statements), int(is_inert(body.statements[0]))
    if not isinstance(body.statements[-1], ast.Return):
        yield from (body.insertion(end, f"return {value}", {}) for value in ("True", "False", "0", "[]"))
        for variable in variables.values():
            yield from (body.insertion(end, f"return {value}", {"V": variable}) for value in ("V", "len(V)", "V + 1"))
    for variable in (variables[argument.arg] for argument in body.owner.args.args if argument.arg in variables):
        for value in ("0", "[]", "False"):
            yield body.insertion(start, f"if not V: return {value}", {"V": variable})
        yield from (body.insertion(start, f"V = V.{copy}()", {"V": variable}) for copy in ("copy", "clone"))
