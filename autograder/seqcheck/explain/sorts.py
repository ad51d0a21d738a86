"""The sort of slip that a repair undoes, in words that do not give the edit away."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

_OFF_BY_ONE = "a bound, an index or a count is off by one"
_ALIAS = "two names share one list or array, so a change through one reaches the other"
_LOOP_EXIT = "a loop is left, or goes on, at the wrong moment"
_AXIS = "rows and columns are confused, or an operation runs along the wrong axis"
# What a piece of code gains or loses, as a pattern in which X is the part that stays.
_GAINS = {
    r"X [+-] 1|range\(1, .*": _OFF_BY_ONE,
    r"X\.(copy|clone)\(\)|X\[:\]|.*deepcopy\(X\)": _ALIAS,
    r"-X|-\(X\)": "a sign is wrong",
    r"not X|not \(X\)|~X|~\(X\)": "a condition or a mask is the wrong way round",
    r"X\.T|\(X\)\.T|X\[(:, None|None, :)\]": _AXIS,
    r"X\(\)": "a function is named, but not called",
    r"X\[::-1\]|reversed\(X\)|sorted\(X\)": "items come in the wrong order",
    r"X if .*|max\(X, 1\)": "a special case, such as a denominator of 0, is not handled as it should be",
    r".*\b(exp|log)\(.*": "a log and a plain value are confused",
    r"X\.(float|long|bool|item|tolist)\(\)|(int|float|list|set|tuple)\(X\)|.*Parameter\(X\)": (
        "a value has the wrong type"
    ),
    r"X\[.*\]": "the wrong part of a list, an array or a text is taken",
    r".* (and|or) .*": "a condition has a part too few or too many",
    r".* [-+*/] .*": "a formula has a term too few or too many",
}


def hint_for_edits(edits: list[tuple[str, str]]) -> str:
    """Each edit is the text of a function before it and after it. Empty unless every one is of a known sort."""
    sorts = [_sort(ast.parse(before), ast.parse(after)) for before, after in edits]
    if not (sorts and all(sorts)):
        return ""
    opening = "One slip is enough to explain it" if len(sorts) == 1 else "There is more than one slip"
    return f"{opening}: {'; and '.join(dict.fromkeys(sorts))}."


def _sort(before: ast.AST, after: ast.AST) -> str:
    old, new = list(_statements(before)), list(_statements(after))
    lost = Counter(text for _, text in old) - Counter(text for _, text in new)
    gained = Counter(text for _, text in new) - Counter(text for _, text in old)
    del gained["pass"]
    if lost and gained:
        return _sort_within(*_smallest_change(before, after))
    if lost:
        return "a statement does harm, and is not needed"
    if gained:
        statement = next(iter(gained))
        return (
            "a step is missing" if statement.startswith("return") and new[-1] != (1, statement) else _missing(statement)
        )
    if Counter(old) == Counter(new):
        return "a statement comes too early or too late"
    return "a statement is at the wrong indent, so it runs too often or too seldom"


def _statements(node: ast.AST, depth: int = 0) -> Iterator[tuple[int, str]]:
    """The first line of each statement, with its depth."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield depth, ast.unparse(child).strip().partition("\n")[0]
        yield from _statements(child, depth + 1)


def _missing(statement: str) -> str:
    kinds = {
        r"break|continue": _LOOP_EXIT,
        r"return.*": "on some inputs it does not reach a `return`",
        r"if \w+:": "a statement runs in a round of its loop that should leave it out",
        r"if not \w+:": "an empty input needs care of its own",
        r"\w+ \+= 1": "a counter is not moved on in every turn that needs it",
        r".*\.(copy|clone)\(\)": _ALIAS,
        r"[\w, ]+ = .*": "a variable keeps an old value where it should be set afresh",
    }
    return next((words for pattern, words in kinds.items() if re.fullmatch(pattern, statement)), "a step is missing")


def _smallest_change(old: Any, new: Any) -> tuple[ast.AST, ast.AST]:
    """The innermost pair of statements or expressions that holds all of the difference."""
    old_parts, new_parts = list(ast.iter_child_nodes(old)), list(ast.iter_child_nodes(new))
    changed = [(a, b) for a, b in zip(old_parts, new_parts) if ast.dump(a) != ast.dump(b)]
    if type(old) is type(new) and len(old_parts) == len(new_parts) and len(changed) == 1:
        is_wrapped = any(ast.dump(a) == ast.dump(b) for a, b in [(old, changed[0][1]), (new, changed[0][0])])
        if not (is_wrapped or isinstance(changed[0][0], ast.operator | ast.cmpop | ast.boolop | ast.keyword)):
            return _smallest_change(*changed[0])
    return old, new


def _sort_within(old: ast.AST, new: ast.AST) -> str:
    shorter, longer = sorted([ast.unparse(old), ast.unparse(new)], key=len)
    match old, new:
        case ast.Return() | ast.Expr(), ast.Raise():
            return "an exception is made, but not raised"
        case ast.Break() | ast.Continue() | ast.Pass() | ast.Return(), ast.Break() | ast.Continue():
            return _LOOP_EXIT
        case ast.Expr(), ast.Assign() | ast.Return():
            if re.search(r"\.(append|extend|add|insert)\(", shorter):  # Which gives None, so the edit is a trick.
                return ""
            return "a value is computed and then thrown away"
        case ast.AugAssign(), ast.Assign() if ast.unparse(old.target) in ast.unparse(new.value):
            return _ALIAS
        case (ast.AugAssign(), ast.Assign()) | (ast.Assign(), ast.AugAssign()):
            return "replacing a value and adding to it are confused"
        case (ast.If(), ast.While()) | (ast.While(), ast.If()):
            return "doing something once and repeating it are confused"
        case ast.Compare(), ast.Compare() if old.ops != new.ops and ast.dump(old.left) == ast.dump(new.left):
            return "a comparison is too strict, too loose or the wrong way round"
        case ast.Constant(int(first)), ast.Constant(int(second)) if abs(first - second) == 1:
            return "a constant, such as an index, an axis or a starting value, is wrong"
        case ast.Constant(), _:
            return "a constant or a starting value is wrong"
        case ast.Name(), ast.Name():
            return "one name stands where another is meant"
        case ast.Attribute(), ast.Attribute() if ast.dump(old.value) == ast.dump(new.value):
            return "one function or attribute stands where another is meant"
        case (ast.BinOp() | ast.Call(), ast.ListComp() | ast.DictComp()) if "_ in" in ast.unparse(new):
            return _ALIAS
    return _sort_by_text(old, new, shorter, longer)


def _sort_by_text(old: ast.AST, new: ast.AST, shorter: str, longer: str) -> str:
    if re.sub(r"[()]", "", shorter) == re.sub(r"[()]", "", longer) and type(old) is type(new):
        return "the parts of an expression are grouped wrongly"
    if Counter(re.findall(r"\w+|\S", shorter)) == Counter(re.findall(r"\w+|\S", longer)):
        return "two indices, arguments or operands are exchanged"
    if type(getattr(old, "op", None)) is not type(getattr(new, "op", None)) and type(old) is type(new):
        return "an operator is wrong"
    if isinstance(old, ast.Call) and isinstance(new, ast.Call) and ast.dump(old.func) == ast.dump(new.func):
        if ast.unparse(old.func) == "range":
            return "a loop runs over the wrong range"
        if re.search(r"\b(axis|dim)=", longer):
            return _AXIS
        return "a call has an argument too few or too many, or a wrong option"
    if isinstance(old, ast.Slice) or (isinstance(old, ast.Subscript) and isinstance(new, ast.Subscript)):
        return "the wrong part of a list, an array or a text is taken"
    gain = longer.replace(shorter, "X", 1)
    fitting = (words for pattern, words in _GAINS.items() if gain != longer and re.fullmatch(pattern, gain))
    return next(fitting, "")
