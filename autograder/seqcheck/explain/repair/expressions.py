"""Edits within one statement: the rules, and those that are easier to write as code."""

import ast
import difflib
import itertools
import math
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from seqcheck.explain.repair import rules
from seqcheck.explain.repair.edits import (
    Bindings,
    Edit,
    Slot,
    build,
    changed,
    fits,
    in_context,
    parse,
    slots,
    variables_of,
)

_OPERATORS: list[list[type]] = [
    [ast.Add, ast.Sub, ast.Mult],
    [ast.Mult, ast.Div, ast.MatMult],
    [ast.Div, ast.FloorDiv],
    [ast.FloorDiv, ast.Mod],
    [ast.BitAnd, ast.BitOr],
    [ast.And, ast.Or],
    [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq],
    [ast.In, ast.NotIn, ast.Eq],
    [ast.Is, ast.IsNot, ast.Eq],
]
_VALUES = (ast.Name, ast.Subscript, ast.Call, ast.Attribute, ast.BinOp, ast.ListComp)
_KIND_OF_LETTER = {"I": "int", "L": "list"}
_COMMON_NAMES = [name for kind in (list, dict, str) for name in dir(kind) if not name.startswith("_")]
_SMALL = 14  # Nodes of an expression that may be repeated elsewhere.


def _relatives(families: list[list[Any]], member: Any) -> list[Any]:
    return list(dict.fromkeys(other for family in families if member in family for other in family if other != member))


class Expressions:
    """The edits of one function, tier by tier, always in the same order."""

    def __init__(self, function: ast.FunctionDef, siblings: list[str]) -> None:
        self.slots, self.variables, self.siblings = list(slots(function)), variables_of(function), siblings
        self.values = [slot for slot in self.slots if _is_value(slot)]

    def first(self) -> Iterator[Edit]:
        for slot in self.slots:
            for variant in itertools.chain(
                _other_operators(slot.node), _other_orders(slot), self._other_constants(slot.node)
            ):
                yield _exchange(slot, variant)
            yield from self._other_functions(slot)
        yield from self._by_rules(rules.FIRST)

    def second(self) -> Iterator[Edit]:
        yield from self._by_rules(rules.SECOND)
        for slot in self.slots:
            if isinstance(slot.node, ast.Name) and slot.field != "func" and slot.node.id not in ("self", "np", "torch"):
                like = self.variables.get(slot.node.id, slot.node)
                for name, other in self.variables.items():
                    if name != slot.node.id:
                        yield _exchange(slot, changed(slot.node, id=name), ((like, other),))

    def third(self) -> Iterator[Edit]:
        yield from self._by_rules(rules.THIRD)
        for slot, variable in itertools.product(self.slots, self.variables.values()):
            if isinstance(slot.node, ast.Call):  # An argument was forgotten.
                yield _exchange(slot, changed(slot.node, args=[*slot.node.args, variable]), ((slot.node, "array"),))
            elif isinstance(slot.node, ast.Constant) and type(slot.node.value) is int:
                yield _exchange(slot, variable, ((variable, "int"),))

    def fourth(self) -> Iterator[Edit]:
        """One expression for another, and a condition that lacks a part."""
        for slot in self.values:
            own = ast.dump(slot.node)
            others = [] if isinstance(slot.node, ast.Name) else list(self.variables.values())
            for other in others + [node for dump, node in self._small.items() if dump != own]:
                yield _exchange(slot, other, ((slot.node, other),))
        for slot in (slot for slot in self.slots if slot.field == "test"):
            for variable in self.variables.values():
                for pattern in ("V and A", "not V or A"):
                    yield _by_pattern(slot, pattern, {"A": slot.node, "V": variable})

    @cached_property
    def _small(self) -> dict[str, ast.expr]:
        nodes = [slot.node for slot in self.values if not isinstance(slot.node, ast.Name)]
        return {ast.dump(node): node for node in nodes if len(list(ast.walk(node))) <= _SMALL}

    def _by_rules(self, table: list[rules.Rule]) -> Iterator[Edit]:
        for pattern, kind, replacements in table:
            form = parse(pattern)
            for slot in self.values if pattern == "A" else self.slots:
                bound: Bindings = {}
                if (pattern == "A" or type(form) is type(slot.node)) and fits(form, slot.node, bound):
                    needs = ((bound["A"], kind),) if kind else ()
                    for replacement in replacements:
                        yield from self._filled(slot, replacement, bound, needs)

    def _filled(self, slot: Slot, replacement: str, bound: Bindings, needs: tuple[Any, ...]) -> Iterator[Edit]:
        """The replacement with each choice for its free letter."""
        if "E" in replacement:
            for other in self._small.values():
                yield _by_pattern(slot, replacement, bound | {"E": other}, (*needs, (slot.node.value, other)))
        elif free := re.search(r"\b[VIL]\b", replacement):
            for other in self.variables.values():
                kind = ((other, _KIND_OF_LETTER[free[0]]),) if free[0] in _KIND_OF_LETTER else ()
                yield _by_pattern(slot, replacement, bound | {free[0]: other}, (*needs, *kind))
        else:
            yield _by_pattern(slot, replacement, bound, needs)

    def _other_constants(self, node: ast.AST) -> Iterator[ast.AST]:
        if not isinstance(node, ast.Constant):
            return
        value, others = node.value, list[Any]()
        if isinstance(value, bool):
            others = [not value]
        elif isinstance(value, int | float):
            others = [
                value + 1,
                value - 1,
                0,
                1,
                -1,
                -value,
                *([-math.inf] if abs(value) in (0, 1) or value > 99 else []),
            ]
        elif isinstance(value, str) and len(value) < 20:
            strings = [
                s.node.value for s in self.slots if isinstance(s.node, ast.Constant) and type(s.node.value) is str
            ]
            others = [*strings[:12], value.swapcase(), *_relatives([["sum", "mean"], ["inf", "-inf"]], value)]
            others += [value == "True"] if value in ("True", "False") else []
        yield from (ast.Constant(other) for other in dict.fromkeys(others) if other != value)

    def _other_functions(self, slot: Slot) -> Iterator[Edit]:
        node = slot.node
        if isinstance(node, ast.Call):
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            for option in (option for option, names in rules.OPTIONS.items() if name in names):
                yield _exchange(slot, changed(node, keywords=node.keywords + build(parse(f"f({option})"), {}).keywords))
        elif isinstance(node, ast.Name | ast.Attribute):
            field = "id" if isinstance(node, ast.Name) else "attr"
            name = getattr(node, field)
            others = _relatives([*rules.SLIPS, self.siblings], name) if slot.field == "func" else []
            others += _nearest_spelling(name, self.siblings) if slot.field == "func" else []
            others += [name[:-1]] if name.endswith("_") and field == "attr" else []  # Torch's in-place methods.
            others += [name.title()] if name in ("true", "false", "none") else []
            others += self._other_attributes(node) if isinstance(node, ast.Attribute) and slot.field != "func" else []
            for other in others:
                new = (
                    ast.Constant(ast.literal_eval(other))
                    if other in ("True", "False", "None")
                    else changed(node, **{field: other})
                )
                yield _exchange(slot, new)
            for other in _relatives(rules.IDEAS, name) if slot.field == "func" else []:
                yield Edit((node.lineno,), _exchange(slot, changed(node, **{field: other})).changes, is_slip=False)

    def _other_attributes(self, node: ast.Attribute) -> list[str]:
        owner = getattr(node.value, "id", None)
        found = [s.node for s in self.slots if isinstance(s.node, ast.Attribute) and s.field != "func"]
        return list(dict.fromkeys(n.attr for n in found if getattr(n.value, "id", "") == owner and n.attr != node.attr))


def _nearest_spelling(name: str, siblings: list[str]) -> list[str]:
    known = [*_COMMON_NAMES, *siblings]
    return [] if name in known else difflib.get_close_matches(name, known, n=1, cutoff=0.7)


def _is_value(slot: Slot) -> bool:
    is_read = isinstance(getattr(slot.node, "ctx", ast.Load()), ast.Load)
    return isinstance(slot.node, _VALUES) and is_read and slot.field != "func" and not isinstance(slot.parent, ast.Expr)


def _exchange(slot: Slot, new: ast.AST, needs: tuple[Any, ...] = ()) -> Edit:
    context = getattr(slot.node, "ctx", ast.Load())
    return Edit((slot.node.lineno,), lambda: slot.becomes(in_context(new, context)), needs)


def _by_pattern(slot: Slot, pattern: str, bound: Bindings, needs: tuple[Any, ...] = ()) -> Edit:
    context = getattr(slot.node, "ctx", ast.Load())
    return Edit((slot.node.lineno,), lambda: slot.becomes(in_context(build(parse(pattern), bound), context)), needs)


def _other_operators(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (changed(node, op=other()) for other in _relatives(_OPERATORS, type(node.op)))
    elif isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            for other in _relatives(_OPERATORS, type(operator)):
                yield changed(node, ops=[*node.ops[:index], other(), *node.ops[index + 1 :]])


def _other_orders(slot: Slot) -> Iterator[ast.AST]:
    """Parts exchanged or left out, a call taken off, and a condition negated."""
    node = slot.node
    for field in ("args", "elts", "values", "keywords") if isinstance(node, ast.Call | ast.Tuple | ast.BoolOp) else ():
        parts = getattr(node, field, [])[:]
        for first, second in itertools.combinations(range(min(len(parts), 5)), 2) if field != "keywords" else ():
            swapped = parts[:]
            swapped[first], swapped[second] = parts[second], parts[first]
            yield changed(node, **{field: swapped})
        for index in range(min(len(parts), 5)):
            rest = parts[:index] + parts[index + 1 :]
            yield rest[0] if field == "values" and len(rest) == 1 else changed(node, **{field: rest})
    if isinstance(node, ast.Call):
        yield from node.args[:1]
        yield from [node.func.value] if isinstance(node.func, ast.Attribute) else []
        yield from [ast.Subscript(node.func, node.args[0], ast.Load())] if len(node.args) == 1 else []
    if slot.field in ("test", "ifs"):
        yield ast.UnaryOp(ast.Not(), node)
        yield from [] if isinstance(slot.parent, ast.While) else [ast.Constant(True)]
