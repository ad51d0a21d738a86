"""Mutations within one statement: the rules, and those that are easier to write as code."""

import ast
import functools
import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from seqcheck.explain.repair import rules
from seqcheck.explain.repair.mutation import (
    Bindings,
    FieldChange,
    Mutation,
    Slot,
    build,
    fits,
    in_context,
    parse,
    slots,
    variables_of,
)
from seqcheck.source.statements import changed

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
_MOST_FIELDS = 12
_SMALL = 14  # Nodes of an expression that may be repeated elsewhere.


def _relatives(families: list[list[Any]], member: Any) -> list[Any]:
    return list(dict.fromkeys(other for family in families if member in family for other in family if other != member))


class Expressions:
    """The mutations of one function, by tier and by line, always in the same order.

    `module` is its file. What the student has written elsewhere there may be what is missing here.
    """

    def __init__(self, function: ast.FunctionDef, module: list[ast.stmt]) -> None:
        self.slots, self.variables = list(slots(function)), variables_of(function)
        self.by_line: dict[int, list[Slot]] = defaultdict(list)
        for slot in self.slots:
            self.by_line[slot.node.lineno].append(slot)
        self.parameters = [argument.arg for argument in function.args.args]
        self.siblings = [node.name for node in module if isinstance(node, ast.FunctionDef)]
        self.fields = _fields_of(self.parameters, function, module)

    def at(self, tier: int, line: int) -> Iterator[Mutation]:
        """A later tier has more, and each of them is less likely."""
        return [self._first, self._second, self._third, self._fourth][tier - 1](self.by_line[line])

    def _first(self, here: list[Slot]) -> Iterator[Mutation]:
        for slot in here:
            yield from _other_operators(slot)
            yield from _other_orders(slot)
            yield from (_exchange(rules.CONSTANT, slot, other) for other in self._other_constants(slot.node))
            yield from self._other_functions(slot)
        yield from self._by_rules(rules.FIRST, here)

    def _second(self, here: list[Slot]) -> Iterator[Mutation]:
        yield from self._by_rules(rules.SECOND, here)
        for slot in here:
            if isinstance(slot.node, ast.Name) and slot.field != "func" and slot.node.id not in ("self", "np", "torch"):
                like = self.variables.get(slot.node.id, slot.node)
                for name, other in self.variables.items():
                    if name != slot.node.id:
                        yield _exchange(rules.NAME, slot, changed(slot.node, id=name), ((like, other),))
        for slot, unused in itertools.product(here, self._unused):
            yield from _with_one_more(slot, unused)

    def _third(self, here: list[Slot]) -> Iterator[Mutation]:
        yield from self._by_rules(rules.THIRD, here)
        for slot, variable in itertools.product(here, self.variables.values()):
            if isinstance(slot.node, ast.Call):  # An argument was forgotten.
                longer = changed(slot.node, args=[*slot.node.args, variable])
                yield _exchange(rules.CALL, slot, longer, ((slot.node, "array"),))
            elif isinstance(slot.node, ast.Constant) and type(slot.node.value) is int:
                yield _exchange(rules.INDEX, slot, variable, ((variable, "int"),))
        for slot, other in itertools.product(filter(_is_whole_formula, here), self.fields):
            yield _by_pattern(rules.FORMULA, slot, "A + V", {"A": slot.node, "V": other}, ((slot.node, "array"),))

    def _fourth(self, here: list[Slot]) -> Iterator[Mutation]:
        """One expression for another, and a condition that lacks a part."""
        for slot in filter(_is_value, here):
            own = ast.dump(slot.node)
            others = [] if isinstance(slot.node, ast.Name) else list(self.variables.values())
            for other in others + [node for dump, node in self._small.items() if dump != own]:
                yield _exchange(rules.FORMULA, slot, other, ((slot.node, other),))
        for slot in (slot for slot in here if slot.field == "test"):
            for variable, pattern in itertools.product(self.variables.values(), ("V and A", "not V or A")):
                yield _by_pattern(rules.CONDITION, slot, pattern, {"A": slot.node, "V": variable})

    @cached_property
    def _small(self) -> dict[str, ast.expr]:
        nodes = [slot.node for slot in filter(_is_value, self.slots) if not isinstance(slot.node, ast.Name)]
        return {ast.dump(node): node for node in nodes if len(list(ast.walk(node))) <= _SMALL}

    @cached_property
    def _unused(self) -> list[ast.expr]:
        """The variables, and the fields of its arguments, that the function never reads."""
        reading = [slot.node for slot in self.slots if isinstance(getattr(slot.node, "ctx", None), ast.Load)]
        read = {ast.unparse(node) for node in reading if isinstance(node, ast.Name | ast.Attribute)}
        return [node for node in [*self.variables.values(), *self.fields] if ast.unparse(node) not in read]

    def _by_rules(self, table: dict[str, list[rules.Rule]], here: list[Slot]) -> Iterator[Mutation]:
        listed = [(topic, *rule) for topic, group in table.items() for rule in group]
        for topic, pattern, kind, replacements in listed:
            form = parse(pattern)
            for slot in filter(_is_value, here) if pattern == "A" else here:
                bound: Bindings = {}
                if (pattern == "A" or type(form) is type(slot.node)) and fits(form, slot.node, bound):
                    needs = ((bound["A"], kind),) if kind else ()
                    for replacement in replacements:
                        for free, need in self._fillings(slot, replacement):
                            yield _by_pattern(topic, slot, replacement, bound | free, (*needs, *need))

    def _fillings(self, slot: Slot, replacement: str) -> list[tuple[Bindings, tuple[Any, ...]]]:
        """Each choice for the free letter of a replacement, with the kind of value that it must be."""
        match letter := _free_letter(replacement):
            case "E":
                others = [*self.variables.values(), *self._small.values()]
                return [({letter: other}, ((slot.node.value, other),)) for other in others]
            case "I" | "L":
                return [({letter: other}, ((other, _KIND_OF_LETTER[letter]),)) for other in self.variables.values()]
            case "V":
                return [({letter: other}, ()) for other in self.variables.values()]
        return [({}, ())]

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

    def _other_functions(self, slot: Slot) -> Iterator[Mutation]:
        node = slot.node
        if isinstance(node, ast.Call):
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            for option in (option for option, names in rules.OPTIONS.items() if name in names):
                keywords = node.keywords + build(parse(f"f({option})"), {}).keywords
                yield _exchange(rules.CALL, slot, changed(node, keywords=keywords))
            if name == "sort" and isinstance(node.func, ast.Attribute):
                yield _exchange(
                    rules.CALL, slot, changed(node, func=build(parse("sorted"), {}), args=[node.func.value])
                )
        elif isinstance(node, ast.Name | ast.Attribute) and slot.field == "func":
            field = "id" if isinstance(node, ast.Name) else "attr"
            name = getattr(node, field)
            others = _relatives([*rules.SLIPS, self.siblings], name)
            others += [name[:-1]] if name.endswith("_") else []  # Torch's in-place methods.
            yield from (_exchange(rules.CALL, slot, changed(node, **{field: other})) for other in others)
            for other in _relatives(rules.IDEAS, name):
                yield replace(_exchange(rules.CALL, slot, changed(node, **{field: other})), is_slip=False)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            for other in self.fields:
                if ast.dump(other.value) == ast.dump(node.value) and other.attr != node.attr:
                    yield _exchange(rules.NAME, slot, other)


def _fields_of(owners: list[str], function: ast.FunctionDef, module: list[ast.stmt]) -> list[ast.Attribute]:
    """Such as `model.weights`, for an argument `model`, wherever in the file that is read."""
    nodes = [node for top in [function, *module] for node in ast.walk(top)]
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    fields = [node for node in nodes if isinstance(node, ast.Attribute) and node not in called]
    found = {(node.value.id, node.attr) for node in fields if isinstance(node.value, ast.Name)}
    names = sorted((owner, attribute) for owner, attribute in found if owner in owners)[:_MOST_FIELDS]
    return [ast.Attribute(ast.Name(owner, ast.Load()), attribute, ast.Load()) for owner, attribute in names]


@functools.cache
def _free_letter(replacement: str) -> str:
    found = re.search(r"\b[EVIL]\b", replacement)
    return found[0] if found else ""


def _is_value(slot: Slot) -> bool:
    is_read = isinstance(getattr(slot.node, "ctx", ast.Load()), ast.Load)
    return isinstance(slot.node, _VALUES) and is_read and slot.field != "func" and not isinstance(slot.parent, ast.Expr)


def _is_whole_formula(slot: Slot) -> bool:
    """A value that is stored, returned or passed to a function."""
    return _is_value(slot) and isinstance(slot.parent, ast.stmt | ast.Call) and slot.field in ("value", "args")


def _with_one_more(slot: Slot, unused: ast.expr) -> Iterator[Mutation]:
    """The ways in which something that the function never reads may be missing here."""
    node, bound = slot.node, {"A": slot.node, "V": unused}
    for pattern in ("A + V", "A - V", "A * V", "A / V") if _is_whole_formula(slot) else ():
        yield _by_pattern(rules.FORMULA, slot, pattern, bound, ((node, unused),))
    if _is_value(slot):
        yield _by_pattern(rules.KIND, slot, "[V[_] for _ in A]", bound, ((node, "list"),))
    if isinstance(node, ast.Call) and isinstance(unused, ast.Name):
        yield _exchange(rules.CALL, slot, changed(node, func=unused))
        yield _exchange(rules.CALL, slot, changed(node, args=[*node.args, unused]))
        yield _exchange(rules.CALL, slot, changed(node, keywords=[*node.keywords, ast.keyword(unused.id, unused)]))


def _exchange(topic: str, slot: Slot, new: ast.AST, needs: tuple[Any, ...] = ()) -> Mutation:
    context = getattr(slot.node, "ctx", ast.Load())
    return Mutation(topic, (slot.node.lineno,), lambda: slot.becomes(in_context(new, context)), needs)


def _by_pattern(topic: str, slot: Slot, pattern: str, bound: Bindings, needs: tuple[Any, ...] = ()) -> Mutation:
    def changes() -> list[FieldChange]:
        return slot.becomes(in_context(build(parse(pattern), bound), getattr(slot.node, "ctx", ast.Load())))

    return Mutation(topic, (slot.node.lineno,), changes, needs)


def _other_operators(slot: Slot) -> Iterator[Mutation]:
    node = slot.node
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        topic = rules.CONDITION if isinstance(node, ast.BoolOp) else rules.FORMULA
        for other in _relatives(_OPERATORS, type(node.op)):
            yield _exchange(topic, slot, changed(node, op=other()))
    elif isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            for other in _relatives(_OPERATORS, type(operator)):
                operators = [*node.ops[:index], other(), *node.ops[index + 1 :]]
                yield _exchange(rules.CONDITION, slot, changed(node, ops=operators))


def _other_orders(slot: Slot) -> Iterator[Mutation]:
    """Parts exchanged or left out, a call taken off, and a condition negated."""
    node = slot.node
    topic = {ast.Call: rules.CALL, ast.Tuple: rules.KIND, ast.BoolOp: rules.CONDITION}.get(type(node))
    for field in ("args", "elts", "values", "keywords") if topic else ():
        parts = getattr(node, field, [])[:]
        for first, second in itertools.combinations(range(min(len(parts), 5)), 2) if field != "keywords" else ():
            swapped = parts[:]
            swapped[first], swapped[second] = parts[second], parts[first]
            yield _exchange(rules.ORDER, slot, changed(node, **{field: swapped}))
        for index in range(min(len(parts), 5)):
            rest = parts[:index] + parts[index + 1 :]
            shorter = rest[0] if field == "values" and len(rest) == 1 else changed(node, **{field: rest})
            yield _exchange(str(topic), slot, shorter)
    if isinstance(node, ast.Call):
        others: list[ast.expr] = [*node.args[:1], *([node.func.value] if isinstance(node.func, ast.Attribute) else [])]
        others += [ast.Subscript(node.func, node.args[0], ast.Load())] if len(node.args) == 1 else []
        yield from (_exchange(rules.CALL, slot, other) for other in others)
    if slot.field in ("test", "ifs"):
        yield _exchange(rules.CONDITION, slot, ast.UnaryOp(ast.Not(), node))
        if not isinstance(slot.parent, ast.While):
            yield _exchange(rules.CONDITION, slot, ast.Constant(True))
