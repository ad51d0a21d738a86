"""Synthetic classes for the benchmarks."""

import random

from seqlab.cli.demo import other_styles
from seqlab.course.folder import Assignment
from seqlab.course.mistakes import read_alternatives, read_mistakes
from seqlab.course.stubs import definition, with_definition


def mixed_class(assignment: Assignment, size: int, without: str = "") -> dict[str, dict[str, str]]:
    """Of every ten students, four are right, four have one or two mistakes, and two have not finished.

    No two hand in the same text. The right ones use every style, the slow ones too, except the alternative that
    `without` names. Nobody loops for ever.
    """
    rng = random.Random(0)
    reference = {module: assignment.reference[module] for module in assignment.stubs}
    unwanted = reference | read_alternatives(assignment)[without] if without else None
    styles = [reference, *(style for style in other_styles(assignment) if style != unwanted)]
    mistakes = [mistake for mistake in read_mistakes(assignment) if mistake.diagnosed]
    exercises, students = assignment.manifest.exercises, {}
    for number in range(size):
        kind = ["right", "wrong", "right", "wrong", "unfinished"][number % 5]
        modules = dict(rng.choice(styles) if kind == "right" else reference)
        changes = []
        if kind == "wrong":
            changes = [(m.module, m.exercise, m.text) for m in rng.sample(mistakes, rng.randint(1, 2))]
        elif kind == "unfinished":
            changes = [
                (e.module, e.name, assignment.stubs[e.module]) for e in exercises[rng.randrange(len(exercises)) :]
            ]
        for module, name, text in changes:
            modules[module] = with_definition(modules[module], name, definition(text, name))
        students[f"{kind}-{number:04}"] = {name: f"{text}\nNUMBER = {number}\n" for name, text in modules.items()}
    return students
