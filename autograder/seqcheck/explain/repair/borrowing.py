"""Edits that take a statement from a right solution. They reach further, but are secret and earn nothing."""

import ast
import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

from seqcheck.explain.repair.edits import Change, Edit, Slot, build, is_inert, slots, variables_of
from seqcheck.explain.repair.statements import Block, blocks_of

_MOST_STATEMENTS = 3  # In a piece that is borrowed, or that one replaces.
_MOST_READINGS = 8  # Ways to match one piece's variables with the student's.
Names = dict[str, ast.expr]


def borrowed(function: ast.FunctionDef, donors: list[ast.FunctionDef]) -> Iterator[Edit]:
    own = list(slots(function))
    blocks, tried = list(blocks_of(function)), set[str]()
    for donor in donors:
        for piece in slots(donor):
            if not _can_be_lent(piece):
                continue
            for names in _readings(piece.node, donor, function):
                made = _renamed(piece.node, names)
                if (key := piece.field + ast.dump(made)) in tried:
                    continue
                tried.add(key)
                for slot in (slot for slot in own if _can_replace(piece, slot)):
                    yield Edit((slot.node.lineno,), partial(_replace, slot, piece.node, names), is_slip=False)
                    for operator in (ast.And, ast.Or) if piece.field == "test" else ():
                        joined = partial(_join, slot, operator(), piece.node, names)
                        yield Edit((slot.node.lineno,), joined, is_slip=False)
                if isinstance(piece.node, ast.stmt) and not isinstance(piece.node, ast.For | ast.While):
                    for block, index in _gaps(blocks, in_loop=piece.parent is not donor):
                        yield Edit(
                            block.around(index), partial(_insert, block, index, piece.node, names), is_slip=False
                        )


def _renamed(node: ast.AST, names: Names) -> Any:
    return build(node, names, lambda part: isinstance(part, ast.Name) and part.id in names)


def _replace(slot: Slot, node: ast.AST, names: Names) -> list[Change]:
    return slot.becomes(_renamed(node, names))


def _join(slot: Slot, operator: ast.boolop, node: ast.AST, names: Names) -> list[Change]:
    return slot.becomes(ast.BoolOp(operator, [slot.node, _renamed(node, names)]))


def _insert(block: Block, index: int, node: ast.AST, names: Names) -> list[Change]:
    return block.insertion(index, _renamed(node, names), {}).changes()


def _size(node: ast.AST) -> int:
    return sum(isinstance(part, ast.stmt) for part in ast.walk(node))


def _can_be_lent(piece: Slot) -> bool:
    if isinstance(piece.node, ast.stmt):
        return _size(piece.node) <= _MOST_STATEMENTS and not isinstance(piece.node, ast.FunctionDef)
    return piece.field in ("test", "iter") or (piece.field == "value" and isinstance(piece.parent, ast.Assign))


def _can_replace(piece: Slot, slot: Slot) -> bool:
    if isinstance(piece.node, ast.expr):
        return slot.field == piece.field and isinstance(slot.parent, ast.stmt | ast.comprehension)
    simple = (ast.Assign, ast.AugAssign, ast.Expr)
    alike = type(piece.node) is type(slot.node) or (isinstance(piece.node, simple) and isinstance(slot.node, simple))
    return alike and _size(slot.node) <= _MOST_STATEMENTS


def _gaps(blocks: list[Block], in_loop: bool) -> Iterator[tuple[Block, int]]:
    """A statement from a function's own body goes there again, and one from a nested block into a nested block."""
    for block in blocks[1:] if in_loop else blocks[:1]:
        statements = block.statements
        for index in range(len(statements) + 1):
            unreachable = index and isinstance(statements[index - 1], ast.Return | ast.Break | ast.Continue | ast.Raise)
            if not unreachable and not (index < len(statements) and is_inert(statements[index])):
                yield block, index


def _readings(piece: ast.AST, donor: ast.FunctionDef, function: ast.FunctionDef) -> Iterator[Names]:
    """Parameters match by position. Another variable matches those of the student's that have the same role."""
    parameters = {theirs.arg: ours.arg for theirs, ours in zip(donor.args.args, function.args.args)}
    their_roles, our_roles = _roles(donor), _roles(function)
    private = {
        name
        for node in ast.walk(piece)
        if isinstance(node, ast.comprehension | ast.For)
        for name in _names(node.target)
    }
    private |= {node.arg for node in ast.walk(piece) if isinstance(node, ast.arg)}
    free = [name for name in _names(piece) if name in variables_of(donor) and name not in {*parameters, *private}]
    options = [[ours for ours, role in our_roles.items() if role == their_roles.get(name)] for name in free]
    distinct = (
        choice for choice in itertools.islice(itertools.product(*options), 200) if len(set(choice)) == len(choice)
    )
    for choice in itertools.islice(distinct, _MOST_READINGS):
        yield {theirs: ast.Name(ours, ast.Load()) for theirs, ours in (parameters | dict(zip(free, choice))).items()}


def _names(node: ast.AST) -> list[str]:
    return list(dict.fromkeys(part.id for part in ast.walk(node) if isinstance(part, ast.Name)))


def _roles(function: ast.FunctionDef) -> dict[str, str]:
    """How each local variable first gets its value."""
    roles: dict[str, str] = {}
    for node in ast.walk(function):
        if isinstance(node, ast.For):
            for name in _names(node.target):
                roles.setdefault(name, "loop")
        elif isinstance(node, ast.Assign):
            collects = isinstance(node.value, ast.List | ast.Tuple | ast.Dict | ast.ListComp)
            for part in (part for target in node.targets for part in ast.walk(target)):
                if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                    roles.setdefault(part.id, "collection" if collects else "value")
    return roles
