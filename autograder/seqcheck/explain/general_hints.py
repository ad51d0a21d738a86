"""Hints that hold in any subject: how a result differs from the right one, and common exceptions in plain words."""

import math
import re
from collections.abc import Callable
from itertools import permutations
from typing import Any

from seqcheck.explain.cases import alike
from seqcheck.explain.hints import Seen, hint


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return _leaves([value[key] for key in sorted(value)])
    return [leaf for item in value for leaf in _leaves(item)] if isinstance(value, list) else [value]


def _shape(value: Any) -> tuple[int, ...]:
    """Of a number or a rectangular table of numbers. It raises for anything else."""
    if not isinstance(value, list):
        float(value)
        return ()
    (inner,) = set(map(_shape, value))
    return len(value), *inner


def _differences(seen: Seen) -> list[tuple[Any, Any]]:
    """The expected and the actual value of each entry that is wrong. It raises if their numbers differ."""
    pairs = zip(_leaves(seen.expected), _leaves(seen.actual), strict=True)
    return [(expected, actual) for expected, actual in pairs if not alike(actual, expected)]


def _each(change: Callable[[float], float]) -> Callable[[Seen], bool]:
    """Whether each wrong number is the right one, changed so. Round numbers could agree by chance."""

    def holds(seen: Seen) -> bool:
        pairs = _differences(seen)
        is_telling = any(expected * 4 % 1 for expected, _ in pairs) or _is_so_throughout(seen, change)
        return bool(is_telling) and all(alike(actual, float(change(expected))) for expected, actual in pairs)

    return holds


def _is_so_throughout(seen: Seen, change: Callable[[float], float]) -> bool:
    wrong = [other for other in seen.all if other.is_wrong][:3]
    pairs = [pair for other in wrong for pair in _differences(other)]
    return len({expected for expected, _ in pairs} - {0, 1}) > 1 and all(alike(b, change(a)) for a, b in pairs)


def _has_a_whole_factor(seen: Seen) -> bool:
    is_fine = any(expected * 1000 % 1 for expected, _ in _differences(seen))
    factors = [factor for whole in range(2, 13) for factor in (whole, 1 / whole)]
    return is_fine and any(_each(float(factor).__mul__)(seen) for factor in factors)


def _has_an_offset(seen: Seen) -> bool:
    gaps = [float(actual - expected) for expected, actual in _differences(seen)]
    return len(gaps) == len(_leaves(seen.expected)) > 2 and gaps[0] % 1 != 0 and all(alike(g, gaps[0]) for g in gaps)


def _is_off_by_one(seen: Seen) -> bool:
    """In positions that stand beside text, as in a list of records, where a 1 is unlikely to be a count or a label."""
    beside_text = any(isinstance(leaf, str) for leaf in _leaves(seen.expected))
    return seen.is_direct and beside_text and {b - a for a, b in _differences(seen)} in ({1}, {-1})


def _is_rounded(seen: Seen) -> bool:
    return any(_each(lambda x, n=digits: round(x, n))(seen) for digits in (1, 2, 3))  # type: ignore[misc]


def _lists(test: Callable[[list[Any], list[Any]], Any]) -> Callable[[Seen], Any]:
    """A condition on the expected and the actual list, where the function returns one."""

    def holds(seen: Seen) -> Any:
        return (
            seen.is_direct and seen.answer.shown[0] == seen.outcome.shown[0] == "[" and test(seen.expected, seen.actual)
        )

    return holds


def _always(test: Callable[[list[Any], list[Any]], Any]) -> Callable[[Seen], Any]:
    """The same, on the first two wrong cases, and with more than one item. Otherwise it may be so by chance."""
    return lambda seen: len(seen.expected) > 1 and all(map(_lists(test), [o for o in seen.all if o.is_wrong][:2]))


def _is_right_for_one_item(seen: Seen) -> bool:
    verdicts = [(len(other.args[0]), other.is_wrong) for other in seen.all if other.args and other.is_direct]
    return (1, False) in verdicts and (1, True) not in verdicts and all(wrong for n, wrong in verdicts[:2] if n > 1)


def _parts(seen: Seen, value: Any) -> list[Any]:
    """A result, and those of its parts that have a meaning of their own: a tuple's, or a dict's values."""
    if isinstance(seen.expected, dict):
        return [value, *(value[key] for key in seen.expected)]
    return [value, *value] if seen.answer.shown.startswith("(") and len(value) == len(seen.expected) else [value]


def _never_varies(seen: Seen, in_part: bool) -> bool:
    """Whether the result, or one part of it, is the same on several inputs that each have another right one."""
    like = [other for other in seen.all if other.actual is not None and other.answer.shown[:1] == seen.answer.shown[:1]]
    like = [
        other for other in like if not isinstance(seen.expected, dict) or other.expected.keys() == seen.expected.keys()
    ]
    own, right = (zip(*(_parts(other, getattr(other, side)) for other in like)) for side in ("actual", "expected"))
    fixed = [len(set(map(repr, ours))) == 1 and len(set(map(repr, theirs))) > 2 for ours, theirs in zip(own, right)]
    return any(fixed) if in_part else fixed[0]


def _gives(seen: Seen, word: str) -> bool:
    """Whether `nan` or `inf` is in the result, and is not in the right one."""
    pattern = rf"(?<![\w']){word}(?![\w'])"
    return bool(re.search(pattern, seen.outcome.shown)) and not re.search(pattern, seen.answer.shown)


def _has_its_parts_exchanged(seen: Seen) -> bool:
    is_tuple = seen.answer.shown.startswith("(") and len(seen.expected) <= 4
    wrong = [other for other in seen.all if other.is_wrong][:2]
    return is_tuple and all(any(alike(list(way), o.expected) for way in permutations(o.actual[:5])) for o in wrong)


# What is wrong whatever the result should have been. These come before an author's hints.
FIRST = [
    hint(
        "A `while` loop does not end on this input. Check that each branch of its body brings the end nearer.",
        lambda seen: seen.outcome.ending == "ran on" and seen.outcome.value == "while",
    ),
    hint(
        "Even this small input takes a great many steps. Look for work that is repeated, or that grows exponentially.",
        lambda seen: seen.outcome.ending == "ran on",
    ),
    hint(
        "It stops at `raise NotImplementedError`, so a part of it is still to be written.",
        lambda seen: seen.outcome.value == "NotImplementedError",
        raising=True,
    ),
    hint(
        "It changes the caller's data. A second name, a row or a slice of an array is no copy, so `+=`, `sort` or an "
        "assignment to an item reaches the original.",
        lambda seen: "changed its argument" in seen.outcome.remark,
    ),
    hint(
        "It returns the exception as if it were a result. An exception has an effect only when it is raised.",
        lambda seen: re.match(r"\w*(Error|Exception)\b", seen.outcome.shown),
    ),
    hint(
        "It returns None. Look for a way to its end without a `return`, or for a `return` of what `print`, `sort` or "
        "`append` gives.",
        lambda seen: (
            seen.outcome.shown == "None"
            and (seen.case.scenario is None or all(other.outcome.shown == "None" for other in seen.all[:2]))
        ),
    ),
    hint(
        "It returns a generator or an iterator, and not the items themselves.",
        lambda seen: re.match(r"<(generator|map|zip|filter|\w*iterator|reversed) object", seen.outcome.shown),
    ),
    hint(
        "It gives the same result on every small input. Check that its work is finished, and reaches the `return`.",
        lambda seen: _never_varies(seen, in_part=False),
    ),
    hint(
        "One part of the result is the same on every small input. Check where that part gets its value.",
        lambda seen: _never_varies(seen, in_part=True),
    ),
    hint("The parts of the result are right, but they come in the wrong order.", _has_its_parts_exchanged),
]

LAST = [
    hint(
        "It raises, as it should, but not the kind of exception that the docstring names. Check the input before any "
        "line can trip over it.",
        lambda seen: seen.raised and seen.should_raise,
        raising=True,
    ),
    hint(
        "It rejects some invalid inputs, but its check lets this kind through. Go through the docstring's conditions "
        "one by one.",
        lambda seen: seen.should_raise and any(other.should_raise and not other.is_wrong for other in seen.all),
    ),
    hint("It never rejects an invalid input. The docstring says when it must raise.", lambda seen: seen.should_raise),
    hint(
        "The result holds NaN, which comes from 0 / 0, inf - inf, 0 * inf, or the mean of nothing. Find the first line "
        "at which one appears.",
        lambda seen: _gives(seen, "nan"),
    ),
    hint(
        "The result is infinite where it should be finite. Look for an `exp` or a product that leaves the range of a "
        "float, a log of 0, or a starting value that is never replaced.",
        lambda seen: _gives(seen, "inf"),
    ),
    hint(
        "The result is finite where it should be infinite. Look for what stands in for infinity or for 0, or skips it.",
        lambda seen: {right in ("inf", "-inf") and math.isfinite(own) for right, own in _differences(seen)} == {True},
    ),
    hint(
        "The numbers are right, but the table is transposed. Check which index is the row.",
        lambda seen: alike(seen.expected, [list(row) for row in zip(*seen.actual)]) and _shape(seen.expected),
    ),
    hint(
        "The values are right, but they are nested differently: there is an axis, or a level of lists, too many or too "
        "few.",
        lambda seen: not _differences(seen) and not isinstance(seen.expected, dict),
    ),
    hint("The size is right and the sign is wrong. Check what is subtracted from what.", _each(lambda x: -x)),
    hint("It gives `exp` of the right value.", _each(math.exp)),
    hint("It gives the log of the right value.", _each(math.log)),
    hint("It gives the right value over ln 2. Check the base of its logs.", _each(lambda x: x / math.log(2))),
    hint("It gives the right value over ln 10. Check the base of its logs.", _each(lambda x: x / math.log(10))),
    hint("It gives 100 times the right value, as a percentage would be.", _each(lambda x: 100 * x)),
    hint("It gives 1 minus the right value.", _each(lambda x: 1 - x)),
    hint("It gives 1 over the right value. Check what is divided by what.", _each(lambda x: 1 / x)),
    hint(
        "It is off by a whole factor, as when a sum stands for a mean, or a total is divided by the wrong count.",
        _has_a_whole_factor,
    ),
    hint(
        "Every entry is off by the same amount. Look for a term that is missing, extra or starts wrong.", _has_an_offset
    ),
    hint("The result is rounded. Return it with all its digits.", _is_rounded),
    hint(
        "Its answer is the opposite of the right one on every input.",
        lambda seen: len(seen.all) > 1 and all(other.actual is (not other.expected) for other in seen.all),
    ),
    hint("The items are right, but they come in reverse order.", _always(lambda right, own: own == right[::-1])),
    hint(
        "The items are right, but not their order. Check which order the docstring asks for, and what a set or a sort "
        "does to it.",
        _always(lambda right, own: sorted(map(repr, right)) == sorted(map(repr, own))),
    ),
    hint(
        "The last item is missing. Check where the loop stops, and what is still pending then.",
        _always(lambda right, own: alike(own, right[:-1])),
    ),
    hint("The first item is missing. Check where the loop starts.", _always(lambda right, own: alike(own, right[1:]))),
    hint(
        "There is one item too many at the end. Check where the loop stops, and what is added after it.",
        _always(lambda right, own: alike(own[:-1], right)),
    ),
    hint(
        "There is one item too many at the start. Check what the result begins with, and where the loop starts.",
        _always(lambda right, own: alike(own[1:], right)),
    ),
    hint(
        "An item is in the result more than once. Check each place where one is added, and what is cleared after it.",
        _lists(lambda right, own: len(set(map(repr, own))) < len(own) > len(right) == len(set(map(repr, right)))),
    ),
    hint(
        "It gives a result for the first item only. Look for a `return` or a `break` that comes inside the loop.",
        _always(lambda right, own: len(right) > 1 and alike(own, right[:1])),
    ),
    hint("A position is off by one. Check where counting starts, and whether an end is included.", _is_off_by_one),
    hint(
        "The result has the wrong shape. Write the shape after each step, and check which axis each sum or maximum "
        "removes.",
        lambda seen: (
            any(isinstance(leaf, float) for leaf in _leaves(seen.expected))
            and _shape(seen.expected) != _shape(seen.actual)
        ),
    ),
    hint(
        "The dict has the wrong keys. Check which items get an entry, before you check their values.",
        lambda seen: seen.is_direct and seen.outcome.shown[0] == "{" and seen.expected.keys() != seen.actual.keys(),
    ),
    hint(
        "It is right for the usual inputs and wrong for an empty one. See what your code does when its "
        "loop never runs.",
        lambda seen: seen.case.stage > 0 and seen.args[0] in ([], "", [[]]),
    ),
    hint(
        "It is right for one item and wrong for more, so look at what links an item to the one before or after it.",
        lambda seen: seen.case.stage == 0 and len(seen.args[0]) > 1 and _is_right_for_one_item(seen),
    ),
]

# The first pattern that is found in an exception's text gives its hint.
_EXCEPTIONS = {
    r"^UnboundLocalError": "A variable is read before any line has set it. On this input, the branch or the loop that "
    "sets it has not run yet.",
    r"^NameError": "A name is not defined where it is used. Check its spelling, and that it is imported or set above.",
    r"^ZeroDivisionError": "A denominator is 0 on this input. The docstring says what the result is then: test for it "
    "before each division, the last one too.",
    r"^RecursionError": "A function calls itself too deeply. Check that every input reaches the case that stops it.",
    r"math range error|^OverflowError": "A number grew too large for a float. Stay with logs, or subtract the largest "
    "value before `exp`.",
    r"math domain error|expected a positive input": "`math.log` was given 0 or less. Treat a 0 apart, or stay with "
    "logs so that nothing rounds to 0.",
    r"'float' object cannot be interpreted|must be integers.*float|only integers, slices|used as indices must": (
        "A fraction is used where a whole number is needed. `/` gives a float, and so does a table made "
        "without a dtype."
    ),
    r"indices must be integers.*(str|tuple)": "A list is indexed with something other than a position. Check whether "
    "the variable holds an item or its index, and whether this is a list or an array.",
    r"NoneType": "A value is None where it is used. It may still have its starting value, or come from a call that "
    "returns nothing, such as `sort`, `reverse` or `append`.",
    r"'int' object (is not subscriptable|has no attribute|is not iterable)|type 'int' (has no|is not)|int found": (
        "A whole number arrives where text or a list is expected. Check whether an id or a position is passed on in "
        "place of the thing that it stands for."
    ),
    r"(function|method)[\w-]*' (object|and)|and '[\w-]*(function|method)'": "A function is used without being called. "
    "Look for missing brackets after its name.",
    r"object is not callable": "Something that is no function is called. Look for round brackets in place of square "
    "ones, or for a variable that hides a function of the same name.",
    r"unhashable type": "A list or a dict is used as a key or put in a set. Only values that cannot change, such as "
    "tuples, can be.",
    r"values to unpack|cannot unpack": "The names on the left of an assignment or a `for` do not match the parts of "
    "the value. Check what one item is, and how many parts a `split` can give.",
    r"does not support item assignment|'tuple' object has no attribute": "A tuple or a string cannot be "
    "changed. Make a "
    "new one, or keep a list while you build it.",
    r"changed size during iteration": "A loop adds to, or removes from, the very collection that it goes through.",
    r"positional argument|unexpected keyword|multiple values for": "A call does not match its function's signature. "
    "Compare the two, argument by argument.",
    r"empty sequence|iterable argument is empty|non-empty (Tensor)?[lL]ist|zero-size array|need at least one array": (
        "A step that needs at least one item gets none on this input. Think of the shortest input that is allowed."
    ),
    r"truth value of an array|Boolean value of Tensor": "A whole array stands where one truth value is needed. `if`, "
    "`and`, `or` and Python's `max` work on single numbers.",
    r"in-?place operation": "A tensor is changed in place, though the gradient or the caller still needs its old "
    "value. `+=` and assigning to a slice both do that.",
    r"does not require grad|does not have a grad_fn": "The result is cut off from the gradient. `.item()`, `float()`, "
    "`.detach()`, `no_grad` and `torch.tensor(...)` each make a value that has forgotten where it came from.",
    r"backward through the graph a second": "A value from an earlier step is part of this step's loss.",
    r"numpy\(\) on Tensor that requires grad": "A tensor that requires gradients cannot go to NumPy as it is.",
    r"before Module.__init__": "A layer is assigned before `super().__init__()` has run.",
    r"[eE]xpected.*(dtype|scalar type)|same dtype|can't be cast|Cannot cast": "A tensor or an array has the wrong "
    "dtype. Indices are long, masks are bool and scores are float, and a new table does not take its "
    "dtype from the data.",
    r"broadcast|must match the|shapes? .*(mismatch|not aligned|cannot be multiplied|is invalid|does not match)|"
    r"size mismatch|mismatch in its core|equal size|cannot reshape|Expected (target|input).*size|"
    r"Dimension out of range|AxisError|too many indices|[eE]xpand|inhomogeneous|with a sequence|mask.*shape": (
        "Two shapes do not fit together. Write the shape of each value on that line, and look for an axis that is "
        "exchanged, lost or extra."
    ),
    r"index -100": "A marker for a position that does not count is used as an index. Replace it or leave it out first.",
    r"^IndexError|out of bounds": "An index goes past the end. Check the first and the last turn of the loop, an input "
    "with no items, and that each index is used on the axis that it counts.",
    r"^KeyError|is not in list": "A key is looked up that is not there. Check what should happen to an "
    "item that was not "
    "seen before, and that the key is of the kind that the table holds.",
    r"^AttributeError": "A value is not of the type that the line takes it for, or an attribute is misspelt or never "
    "set. Print the value's type just before that line.",
    r"^TypeError": "A value is not of the type that the line takes it for. Print the type of each value on that line.",
}


def in_plain_words(remark: str) -> str:
    """`remark` is an exception's text, and then the student's line."""
    message, _, line = remark.rpartition("\n  ") if "\n  " in remark else (remark, "", "")
    if re.search(r": +(if .*: *)?(raise ValueError|assert)\b", line):
        return (
            "Your own check rejects an input that the docstring allows. Test its condition, and the values that reach "
            "it, on the limits of what is valid."
        )
    return next((words for pattern, words in _EXCEPTIONS.items() if re.search(pattern, message)), "")


def about_the_case(seen: Seen) -> str:
    """The last resort, for code that gets the main idea right: what sets this input apart, in the author's words."""
    note = seen.case.note.partition("\n")[0] if isinstance(seen.case.note, str) else ""
    is_an_edge = seen.case.stage > 1 and 3 * sum(other.is_wrong for other in seen.all) < len(seen.all)
    return f"It is right on most of the small inputs, and first goes wrong on this one. {note}" * bool(
        note and is_an_edge
    )
