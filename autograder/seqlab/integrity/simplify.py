"""Undoing what a disguise adds to a function: dead steps, temporaries, and other spellings of loops and tests."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from seqlab.integrity.steps import MOST_LINES, Routine, Step, Term, size_of, variables_in

_OPPOSITE = {"NotEq": "Eq", "IsNot": "Is", "NotIn": "In"}
_ZERO, _ONE = (hex(0),), (hex(1),)
_LONGEST_FORMULA = 40


class Formula(NamedTuple):
    parameters: list[str]
    result: Term


def simplified(routine: Routine, formulas: Mapping[str, Formula]) -> Routine:
    """`formulas` are helpers that are read as if they stood where they are called."""
    steps = _without_temporaries(_with_plain_loops(_live(routine)), routine.parameters)
    for step in steps:
        with suppress(RecursionError):
            step.term = _written_out(step.term, formulas) if formulas else step.term
        match step.term:
            case ("if", test):
                step.term = ("if", _either_way(test))
            case ("for", target, ("Call", ("list",), values)):
                step.term = ("for", target, values)
    return Routine(routine.parameters, steps)


def formula_of(routine: Routine) -> Formula | None:
    """If a function comes down to returning one short expression."""
    match simplified(routine, {}).steps:
        case [Step(term=("Return", result))] if size_of(result) <= _LONGEST_FORMULA:
            return Formula(routine.parameters, result)
    return None


def _written_out(term: Term, formulas: Mapping[str, Formula]) -> Term:
    if isinstance(term, str):
        return term
    term = (term[0], *(_written_out(part, formulas) for part in term[1:]))
    match term:
        case ("Call", str(name), *arguments) if name in formulas:
            # Only variables are put in for parameters, or nested calls would double in size at each level.
            variables = {p: each for p, each in zip(formulas[name].parameters, arguments) if isinstance(each, str)}
            result = _filled(formulas[name].result, variables)
            rest = [each for each in arguments if not isinstance(each, str)]
            return ("Call", result, *rest) if rest else result
    return term


def _filled(term: Term, values: Mapping[str, Term]) -> Term:
    return values.get(term, term) if isinstance(term, str) else (term[0], *(_filled(part, values) for part in term[1:]))


def _either_way(test: Term) -> Term:
    """One form for a condition and its negation, since the branches can be exchanged."""
    while test[0] == "Not":
        test = test[1]
    match test:
        case ("LtE", left, right):
            return ("Lt", right, left)
        case (label, left, right) if label in _OPPOSITE:
            return (_OPPOSITE[label], left, right)
    return test


def _live(routine: Routine) -> list[Step]:
    """The steps that the function's result or its arguments depend on. If none does, all."""
    writers = defaultdict(list)
    for step in routine.steps:
        for name in step.binds + step.changes:
            writers[name].append(step)
    # An object that was not made from nothing may be part of another, so a change to it may matter.
    made_here = {name for step in routine.steps if not step.reads for name in step.binds}
    waiting = [step for step in routine.steps if step.essential or set(step.changes) - made_here]
    live = set()
    while waiting:
        step = waiting.pop()
        if step not in live:
            live.add(step)
            waiting += [step.parent] if step.parent else []
            waiting += [writer for name in step.reads for writer in writers.pop(name, [])]
    return [step for step in routine.steps if step in live] or routine.steps


def _with_plain_loops(steps: list[Step]) -> list[Step]:
    """One spelling for a loop that can be written with `while`, with an index, or over the items."""
    children: dict[Step | None, list[Step]] = defaultdict(list)
    for step in steps:
        children[step.parent].append(step)
    last_set: dict[str, Step] = {}
    absorbed: set[Step] = set()
    for step in steps:
        match step.term:
            case ("while", ("Lt", str(counter), stop)) if counter in last_set and (start := last_set[counter].value):
                if counting := [s for s in children[step] if s.term == ("=", counter, ("Add", counter, _ONE))]:
                    absorbed |= {last_set[counter], *counting}
                    values = ("Call", ("range",), *([stop] if start == _ZERO else [start, stop]))
                    step.term, step.binds, step.reads = ("for", counter, values), [counter], variables_in(values)
        first = next((child for child in children[step] if child not in absorbed), step)
        match step.term, first.term:
            case (
                ("for", str(counter), ("Call", ("range",), ("Call", ("len",), str(items)))),
                ("=", item, ("Subscript", indexed, index)),
            ) if (items, counter) == (indexed, index):
                absorbed.add(first)
                step.term, step.binds, step.reads = ("for", item, items), first.binds, [items]
        last_set |= dict.fromkeys(step.binds, step)
    return [step for step in steps if step not in absorbed]


def _without_temporaries(steps: list[Step], parameters: list[str]) -> list[Step]:
    """A value that is named and used once, or a second name for a variable, is put where it is used."""
    reads = Counter(name for step in steps for name in step.reads)
    writes = Counter([*parameters, *(name for step in steps for name in step.binds)])
    temporaries: dict[str, Step] = {}
    used = set()
    for step in steps:
        if sources := [temporaries[name] for name in step.reads if name in temporaries]:
            try:
                values = {source.binds[0]: source.value for source in sources if source.value}
                step.term, step.value = _filled(step.term, values), step.value and _filled(step.value, values)
            except RecursionError:
                continue
            used.update(sources)
            step.lines += [source.lines[0] for source in sources[:MOST_LINES]]
        if step.value and writes[name := step.binds[0]] == 1 and (reads[name] == 1 or isinstance(step.value, str)):
            temporaries[name] = step
    return [step for step in steps if step not in used]
