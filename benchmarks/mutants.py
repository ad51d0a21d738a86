"""Run mechanical mutants of the reference solutions against the suites.

The operators are those of mutmut and cosmic-ray: arithmetic, comparison and Boolean operators, numbers, strings, True
and False, `not` and minus, break and continue, negated conditions, dropped statements and dropped keyword arguments.
The text of an error message is left alone. A mutant is killed when it loses points.

A survivor needs a new test or, if no promise tells it from the reference, an entry in solutions/HW/equivalent.toml:

    [[mutants]]
    exercise = "viterbi"
    change = "the text that this script prints for it"
    reason = "why it behaves the same"

Exits with 1 if a survivor is unexplained, an entry is stale, or under 95% of all mutants are killed.
"""

import argparse
import ast
import copy
import sys
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from seqlab.course.folder import Assignment, Course
from seqlab.course.stubs import definitions, solution_blocks
from seqlab.course.uses import standalone
from seqlab.grading.grader import Grader
from seqlab.grading.judge.protocol import Request

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub], ast.Sub: [ast.Add], ast.Mult: [ast.Div], ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div], ast.Mod: [ast.Div], ast.Pow: [ast.Mult], ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr], ast.BitOr: [ast.BitAnd], ast.And: [ast.Or], ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt], ast.LtE: [ast.Lt, ast.GtE], ast.Gt: [ast.GtE, ast.Lt], ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq], ast.NotEq: [ast.Eq], ast.In: [ast.NotIn], ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot], ast.IsNot: [ast.Is],
}  # fmt: skip


def variants(node: Any) -> Iterator[ast.AST]:
    def changed(**fields: Any) -> ast.AST:
        twin = copy.copy(node)
        vars(twin).update(fields)
        return twin

    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        yield from (changed(op=other()) for other in OPERATORS.get(type(node.op), []))
    if isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            for other in OPERATORS[type(operator)]:
                yield changed(ops=[*node.ops[:index], other(), *node.ops[index + 1 :]])
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.Constant):
        if isinstance(node.value, bool):
            yield ast.Constant(not node.value)
        elif isinstance(node.value, int | float):
            yield from (ast.Constant(node.value + step) for step in (1, -1))
        elif isinstance(node.value, str):
            yield ast.Constant(f"XX{node.value}XX")
    if isinstance(node, ast.If | ast.IfExp | ast.While):
        yield changed(test=ast.UnaryOp(ast.Not(), node.test))
    if isinstance(node, ast.Call):
        yield from (changed(keywords=[k for k in node.keywords if k is not dropped]) for dropped in node.keywords)
    if isinstance(node, ast.Break | ast.Continue):
        yield ast.Continue() if isinstance(node, ast.Break) else ast.Break()
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Raise | ast.Return):
        yield ast.Pass()


def places(node: ast.AST) -> Iterator[tuple[Any, Any, Any]]:
    """Each node with the container and key that hold it, apart from annotations, docstrings and error messages."""
    for name, value in ast.iter_fields(node):
        for key, child in enumerate(value) if isinstance(value, list) else [(name, value)]:
            docstring = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
            if (
                isinstance(child, ast.expr | ast.stmt | ast.keyword | ast.comprehension)
                and not docstring
                and name not in ("annotation", "returns", "exc")
            ):
                yield child, value if isinstance(value, list) else vars(node), key
                yield from places(child)


def mutants(assignment: Assignment, names: list[str]) -> Iterator[tuple[list[str], str, dict[str, str]]]:
    """The exercises that each mutant concerns, a description, and the mutated module."""
    exercises = [exercise for exercise in assignment.manifest.exercises if not exercise.quiz]
    everyone = tuple(exercise.name for exercise in exercises)
    for module in dict.fromkeys(exercise.module for exercise in exercises):
        text = assignment.reference[module]
        blocks, tree, spans = (
            solution_blocks(text, assignment.reference_path(module)),
            ast.parse(text),
            definitions(text),
        )
        for node, container, key in list(places(tree)):
            line = getattr(node, "lineno", 0)
            if not any(begin < line < end for begin, end in blocks):
                continue
            owner = next((name for name, span in spans.items() if span.start < line <= span.stop), "")
            users = [
                e.name for e in exercises if e.module == module and f" {owner}" in standalone(text, e.name, everyone)
            ]
            users = [name for name in ([owner] if owner in everyone else users) if name in (names or everyone)]
            for variant in variants(node) if users else []:
                container[key] = variant
                mutated = ast.unparse(tree)
                container[key] = node
                old, new = (ast.unparse(part).splitlines()[0] for part in (node, variant))
                context = text.splitlines()[line - 1]
                where = f"{context[: node.col_offset].lstrip()}>>{context[node.col_offset :].split('  #')[0]}"
                yield users, f"{old} -> {new} in: {where}", {module: mutated}


def measure(assignment: Assignment, names: list[str], jobs: int) -> tuple[int, int, bool]:
    path = assignment.secret / "equivalent.toml"
    entries = tomllib.loads(path.read_text("utf-8"))["mutants"] if path.exists() else []
    explained = {(entry["exercise"], entry["change"]) for entry in entries if entry["reason"]}
    found = list(mutants(assignment, names))
    with Grader.for_own_code(assignment) as grader, ThreadPoolExecutor(jobs) as pool:

        def survives(mutant: tuple[list[str], str, dict[str, str]]) -> bool:
            request = Request(
                seed=grader.seed,
                modules=grader.modules(mutant[2]),
                exercises=mutant[0],
                explain="never",
                is_own=True,
            )
            return all(reply.exercise.status == "passed" for reply in list(grader.ask(request)) if reply.exercise)

        survivors = [(m[0][0], m[1]) for m, alive in zip(found, pool.map(survives, found)) if alive]
    unexplained, stale = set(survivors) - explained, set() if names else explained - set(survivors)
    for label, group in [("survived", unexplained), ("stale entry", stale)]:
        for exercise, change in sorted(group):
            print(f"{label}, {exercise}: {change}")
    killed = len(found) - len(survivors)
    print(f"{assignment.name}: {killed} of {len(found)} killed, {len(unexplained)} unexplained")
    return killed, len(found), not (unexplained or stale)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hw", nargs="*", help="default: every assignment")
    parser.add_argument("--exercise", action="append", default=[])
    parser.add_argument("--jobs", type=int, default=1)
    args, course = parser.parse_args(), Course.bundled()
    killed, total, clean = zip(
        *(measure(course.assignment(n), args.exercise, args.jobs) for n in args.hw or course.names)
    )
    print(f"In all: {sum(killed)} of {sum(total)} killed ({sum(killed) / sum(total):.1%})")
    sys.exit(not (all(clean) and (args.exercise or sum(killed) >= 0.95 * sum(total))))


if __name__ == "__main__":
    main()
