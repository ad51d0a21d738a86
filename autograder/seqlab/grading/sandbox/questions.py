"""The worker's side of the paper check: from the trace of one small call, a moment and a change to ask about."""

import ast
import inspect
import io
import random
import re
import sys
import tokenize
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from seqcheck.explain.cases import Case
from seqcheck.explain.trace import Probe, Tracer, snapshot
from seqcheck.source.loader import Loader
from seqcheck.source.program import Function, Place
from seqlab.grading.sandbox.on_paper import MOST_LINES, needs_calculator, parts, written

_MOST_STEPS, _MOST_MOMENTS = 200, 45  # Lines that a call may run, and moments that a student has to work through.
_STAGE = 0.6  # How far through the run the moment lies. With inputs of one size, that makes the work about equal.
_MOST_CHANGES = 40
# Only those whose effect follows from the code's own logic, with no knowledge of Python's corners.
_PAIRS = "+ -, += -=, * /, < <=, > >=, < >, == !=, and or, break continue, 0 1, 1 2, max min, amax amin, argmax argmin"
_EXCHANGES = [pair.split()[::way] for pair in [*_PAIRS.split(", "), "any all"] for way in (1, -1)]


@dataclass(frozen=True)
class Moment:
    """What one variable, or one part of it, holds just after a statement."""

    place: Place
    variable: str
    visit: int  # Of the statement, from 1.
    value: str | None  # None if it cannot be written by hand.
    variety: int  # How many different numbers and words it has.


@dataclass
class Watched:
    """One run. Its moments end where a person would first need a calculator."""

    path: list[Place]
    finished: bool
    moments: list[Moment] = field(default_factory=list)
    result: str | None = None
    by_hand: bool = True
    sets: set[str] = field(default_factory=set)  # The variables that held one.

    def history(self, moment: Moment) -> list[Moment]:
        return [other for other in self.moments if (other.place, other.variable) == (moment.place, moment.variable)]


def questions(text: str, seed: int) -> dict[str, Any] | None:
    """The fields of `Questions` for one call, or None if it does not make two fair ones."""
    loader, rng = next(finder for finder in sys.meta_path if isinstance(finder, Loader)), random.Random(seed)
    plain = _watch(text, loader, [])
    if not plain.finished:
        return None
    by_line = {
        (f.source.filename, f.node.lineno): f for f in map(loader.program.function_at, dict.fromkeys(plain.path))
    }
    functions = list(by_line.values())
    places, constants = _listing(functions), _constants(functions, loader)
    if constants is None or len(constants) + len(places) > MOST_LINES:
        return None
    run = _watch(text, loader, functions)
    is_repeatable = run.finished and run == _watch(text, loader, functions, 1) and run.result in (plain.result, None)
    if not is_repeatable or any(_takes_order_from_a_set(function, run.sets) for function in functions):
        return None
    moment = _choose_moment(run, text, _crowded_lines(functions), rng)
    if not (moment and (change := _choose_change(text, loader, functions, run, moment, rng))):
        return None
    history = [earlier.value or "..." for earlier in run.history(moment)]
    holds = {
        "line": len(constants) + places.index(moment.place) + 1,
        "variable": moment.variable,
        "history": history[: moment.visit],
        "repeats": len(history) > 1 or not run.by_hand,
    }
    change["line"] = len(constants) + places.index(change.pop("place")) + 1
    return {"places": places, "constants": constants, "holds": holds, "change": change}


def _watch(text: str, loader: Loader, functions: list[Function], seed: int = 0) -> Watched:
    """`text` is source that ends in an expression, and may name the exercises."""
    *setup, last = ast.parse(text).body
    named = {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}
    namespace, results = {name: loader.get(name) for name in named.intersection(loader.manifest.homes)}, []

    def call() -> None:
        exec(compile(ast.Module(setup, []), "<call>", "exec"), namespace)
        results.append(eval(ast.unparse(last), namespace))

    tracer = Tracer(loader)
    with tracer.watching(functions):
        trace = tracer.run(Case(scenario=call), _MOST_STEPS, seed=seed)
    watched, visits = Watched(trace.path, finished=bool(results)), Counter[Probe]()
    for probe, data, _ in (value for value in trace.values if _can_be_asked_about(value.probe)):
        visits[probe] += 1
        variable = ast.unparse(probe.node)
        watched.by_hand &= not (probe.role == "stored" and needs_calculator(data))
        watched.sets |= {variable} if isinstance(data, frozenset) else set()
        if watched.by_hand:
            variety = len({part for part in parts(data) if isinstance(part, str | int | float)})
            watched.moments.append(Moment(probe.place, variable, visits[probe], written(data), variety))
    watched.result = written(results[0]) if results and watched.by_hand else None
    return watched


def _can_be_asked_about(probe: Probe) -> bool:
    """An array that is made with `empty` holds anything at first."""
    if probe.role not in ("stored", "whole") or isinstance(probe.statement, ast.For) or ast.unparse(probe.node) == "_":
        return False
    within = probe.function.node if probe.role == "whole" else probe.statement
    return not any("empty" in node.attr for node in ast.walk(within) if isinstance(node, ast.Attribute))


def _listing(functions: list[Function]) -> list[Place]:
    """The lines that a sheet prints: without docstrings, comments on lines of their own, and empty lines."""
    places: set[Place] = set()
    for function in functions:
        node, lines = function.node, function.source.lines()
        first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
        numbers = {function.top.lineno, *range(first, (node.end_lineno or first) + 1)}
        for inner in ast.walk(node):
            match inner:
                case ast.Expr(ast.Constant(str())) if inner.lineno > node.lineno:
                    numbers -= set(range(inner.lineno, (inner.end_lineno or 0) + 1))
        places |= {(function.source.filename, n) for n in numbers if lines[n - 1].strip()[:1] not in ("", "#")}
    files = [function.source.filename for function in functions]
    return sorted(places, key=lambda place: (files.index(place[0]), place[1]))


def _constants(functions: list[Function], loader: Loader) -> list[str] | None:
    """A line for each global that they read, wherever it was set. None if one cannot be written on a sheet."""
    found = {}
    for function in functions:
        namespace = loader.namespace(function.source) or {}
        body = [node for part in [*function.node.args.defaults, *function.node.body] for node in ast.walk(part)]
        local = {node.id for node in body if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
        local |= {node.arg for node in ast.walk(function.node) if isinstance(node, ast.arg)}
        for name in {node.id for node in body if isinstance(node, ast.Name)}.intersection(namespace) - local:
            if not (callable(namespace[name]) or inspect.ismodule(namespace[name])):
                found[name] = written(snapshot(namespace[name]))
    return None if None in found.values() else [f"{name} = {text}" for name, text in sorted(found.items())]


def _takes_order_from_a_set(function: Function, sets: set[str]) -> bool:
    """Nobody can tell that order from the paper."""

    def is_set(node: ast.AST) -> bool:
        match node:
            case ast.Set() | ast.SetComp() | ast.Call(ast.Name("set" | "frozenset")):
                return True
            case ast.BinOp(left, _, right):
                return is_set(left) or is_set(right)
        return ast.unparse(node) in sets

    for node in ast.walk(function.node):
        match node:
            case ast.For(iter=items) | ast.Starred(items) | ast.Call(ast.Attribute(items, "pop"), []):
                ordered = [items]
            case ast.ListComp(generators=loops) | ast.DictComp(generators=loops):
                ordered = [loop.iter for loop in loops]
            case ast.Call(ast.Name("list" | "tuple" | "enumerate" | "zip" | "iter"), arguments):
                ordered = arguments
            case _:
                ordered = []
        if any(map(is_set, ordered)):
            return True
    return False


def _crowded_lines(functions: list[Function]) -> set[Place]:
    """Where several statements start, "this line" would have two meanings."""
    nodes = ((function.source.filename, node) for function in functions for node in ast.walk(function.node))
    starts = Counter((filename, node.lineno) for filename, node in nodes if isinstance(node, ast.stmt))
    return {place for place, count in starts.items() if count > 1}


def _choose_moment(run: Watched, call: str, crowded: set[Place], rng: random.Random) -> Moment | None:
    """A value that the code has just worked out. One with several parts comes first, since it is harder to guess."""
    moments, seen, fresh = run.moments[:_MOST_MOMENTS], set(), []
    for index, moment in enumerate(moments):
        is_new = (moment.variable, moment.value) not in seen and moment.value not in (None, "True", "False", "None")
        seen.add((moment.variable, moment.value))
        if is_new and moment.variety and moment.place not in crowded:
            fresh.append((abs((index + 1) / len(moments) - _STAGE), moment))
    worked = [(away, m) for away, m in fresh if m.variety > 1 and _bare(m.value or "") not in _bare(call)]
    worked = worked or [(away, m) for away, m in fresh if m.visit > 1 and m.variety == 1]
    nearest = sorted(worked, key=lambda pair: pair[0])[:2]
    return rng.choice(nearest)[1] if nearest else None


def _bare(text: str) -> str:
    return re.sub(r"""\.0\b|[\s'"]""", "", text)


def _choose_change(
    text: str, loader: Loader, functions: list[Function], run: Watched, moment: Moment, rng: random.Random
) -> dict[str, Any] | None:
    """A small change after which the code still runs, and gives another value that can be worked by hand."""

    def answer(watched: Watched) -> str | None:
        if run.result:
            return watched.result
        return next((other.value for other in watched.history(moment) if other.visit == moment.visit), None)

    changes = [(place, line) for function in functions for place, line in _changed_lines(function) if place in run.path]
    rng.shuffle(changes)
    changes.sort(key=lambda change: change[1].lstrip().startswith("return"))  # Those ask the least of the student.
    for (filename, number), line in changes[:_MOST_CHANGES]:
        with loader.rewritten(loader.program.sources[filename].with_lines({number: line})):
            edited = loader.program.functions({function.top.name for function in functions})
            changed = _watch(text, loader, edited)
            after = answer(changed)
            is_fair = changed.finished and after not in (None, answer(run)) and len(changed.path) <= 2 * len(run.path)
            if is_fair and re.search(r"\w", after or "") and changed == _watch(text, loader, edited, seed=1):
                answers = {"in_result": bool(run.result), "before": answer(run), "after": after}
                return {"place": (filename, number), "text": line.strip(), **answers}
    return None


def _changed_lines(function: Function) -> Iterator[tuple[Place, str]]:
    """Changes of one token. They are made in the text, so that the line still looks like the student's own."""
    first, previous = function.top.lineno, ""
    lines = function.source.lines()[first - 1 : function.top.end_lineno]
    body = range(function.node.body[0].lineno, (function.node.end_lineno or 0) + 1)
    for token in tokenize.generate_tokens(io.StringIO("\n".join(lines) + "\n").readline):
        (row, start), (_, end) = token.start, token.end
        for old, new in _EXCHANGES:
            if token.string == old and first + row - 1 in body and previous + new != "-0":
                yield (function.source.filename, first + row - 1), lines[row - 1][:start] + new + lines[row - 1][end:]
        previous = token.string
