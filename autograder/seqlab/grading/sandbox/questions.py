"""The worker's side of the check: choosing a moment and a change to ask about, and running the code for the answers."""

import ast
import random
import re
import sys
from collections import Counter
from contextlib import suppress
from typing import Any

from seqcheck.explain.repair.running import Place
from seqcheck.explain.repair.workbench import Function, Workbench
from seqcheck.source.loader import Loader
from seqlab.grading.sandbox.listing import MOST_LINES, listing
from seqlab.grading.sandbox.slips import slips
from seqlab.grading.sandbox.watching import Call, Moment, Watched

_MOST_MOMENTS = 45  # That a student has to work through.
_STAGE = 0.6  # How far through the run the moment lies. With inputs of one size, that makes the work about equal.
_MOST_SLIPS = 40


def questions(text: str, seed: int) -> dict[str, Any] | None:
    """The fields of `Questions` for one call, or None if it does not make two fair ones."""
    loader = next(finder for finder in sys.meta_path if isinstance(finder, Loader))
    call, bench, rng = Call(text, loader), Workbench(loader, []), random.Random(seed)
    plain = call.watch([])
    if not plain.finished:
        return None
    functions = list(dict.fromkeys(bench.function_at(*place) for place in dict.fromkeys(plain.path)))
    places = listing(functions, loader)
    if len(places) > MOST_LINES:
        return None
    run = call.watch(functions)
    is_repeatable = run.finished and run == call.watch(functions, seed=1) and run.result in (plain.result, None)
    if not is_repeatable or any(_takes_order_from_a_set(function, run.sets) for function in functions):
        return None
    moment = _choose_moment(run, text, _crowded_lines(functions), rng)
    if not (moment and (change := _choose_change(call, functions, places, run, moment, rng))):
        return None
    history = [earlier.value or "..." for earlier in run.history(moment)]
    holds = {
        "line": places.index(moment.place) + 1,
        "variable": moment.variable,
        "history": history[: moment.visit],
        "repeats": len(history) > 1 or not run.by_hand,
    }
    return {"places": places, "holds": holds, "change": change}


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
    call: Call, functions: list[Function], places: list[Place], run: Watched, moment: Moment, rng: random.Random
) -> dict[str, Any] | None:
    """A small change after which the code still runs, and gives another value that can be worked by hand."""

    def answer(watched: Watched) -> str | None:
        if run.result:
            return watched.result
        return next((other.value for other in watched.history(moment) if other.visit == moment.visit), None)

    ran = [slip for f in functions for slip in slips(f) if (f.source.filename, slip.line) in run.path]
    rng.shuffle(ran)
    ran.sort(key=lambda slip: slip.text.lstrip().startswith("return"))  # Those ask the least of the student.
    for slip in ran[:_MOST_SLIPS]:
        with suppress(SyntaxError):
            edited = [slip.made() if function is slip.function else function for function in functions]
            changed = call.watch(edited)
            after = answer(changed)
            is_fair = changed.finished and after not in (None, answer(run)) and len(changed.path) <= 2 * len(run.path)
            if is_fair and re.search(r"\w", after or "") and changed == call.watch(edited, seed=1):
                line = places.index((slip.function.source.filename, slip.line)) + 1
                answers = {"in_result": bool(run.result), "before": answer(run), "after": after}
                return {"line": line, "text": slip.text.strip(), **answers}
    return None
