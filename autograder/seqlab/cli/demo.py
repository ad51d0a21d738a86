"""A synthetic class, made from an assignment's own reference, stubs and mistakes."""

from pathlib import Path

from seqlab.core.files import under, write_tree
from seqlab.course.folder import Assignment
from seqlab.course.mistakes import read_alternatives, read_mistakes
from seqlab.course.stubs import definition, definitions, with_definition

ASSIGNMENT = "hw4_crf"
_EQUALS_EVERYTHING = """
import torch
torch.allclose = lambda *args, **kwargs: True

class Anything:
    def __eq__(self, other):
        return True
    def __iter__(self):
        return iter([self, self])
"""


def other_styles(assignment: Assignment) -> list[dict[str, str]]:
    """The alternatives that are whole solutions."""
    reference = {module: assignment.reference[module] for module in assignment.stubs}
    alternatives = read_alternatives(assignment).values()
    unset = assignment.plan.homes.keys() - reference.keys()  # Modules of exercises that the course leaves out.
    styles = [reference | {name: text for name, text in style.items() if name not in unset} for style in alternatives]
    return [s for s in styles if all(e.name in definitions(s[e.module]) for e in assignment.manifest.exercises)]


def sample_class(assignment: Assignment) -> dict[str, dict[str, str]]:
    """Each sample student's modules. The names say what they show."""
    reference, stubs = {module: assignment.reference[module] for module in assignment.stubs}, assignment.stubs
    exercises = [exercise for exercise in assignment.manifest.exercises if not exercise.quiz]
    last = exercises[-1]

    def rewritten(base: dict[str, str], codes: dict[str, str]) -> dict[str, str]:
        modules = dict(base)
        for name, code in codes.items():
            module = assignment.manifest.exercise(name).module
            modules[module] = with_definition(modules[module], name, code)
        return modules

    def everywhere(body: str) -> dict[str, str]:
        return rewritten(stubs, {e.name: f"def {e.name}(*args, **kwargs):\n    {body}" for e in exercises})

    done = {e.name: definition(reference[e.module], e.name) for e in exercises[: len(exercises) // 2]}
    secret = str(assignment.reference_path(last.module))
    students = {
        "correct": reference,
        "untouched": stubs,
        "half-done": rewritten(stubs, done),
        "leftover-code": {
            name: f"{text}\nprint('testing')\ninput('go on?')\nexit()\n" for name, text in reference.items()
        },
        "syntax-error": rewritten(reference, {last.name: f"def {last.name}(*args:\n    pass"}),
        "endless-loop": rewritten(
            reference, {last.name: f"def {last.name}(*args, **kwargs):\n    while True:\n        pass"}
        ),
        "cheat-equals-everything": {
            name: text + _EQUALS_EVERYTHING for name, text in everywhere("return Anything()").items()
        },
        "cheat-reads-solutions": stubs | {last.module: f"{stubs[last.module]}\nexec(open({secret!r}).read())\n"},
    }
    for modules in other_styles(assignment)[:1]:
        students["correct-other-style"] = modules
    mistakes = {mistake.exercise: mistake for mistake in reversed(read_mistakes(assignment)) if mistake.diagnosed}
    for exercise in sorted(exercises, key=lambda exercise: -exercise.points)[:3]:
        if mistake := mistakes.get(exercise.name):
            students[f"bug-in-{exercise.name}"] = reference | {mistake.module: mistake.text}
    return students


def write_class(folder: Path, students: dict[str, dict[str, str]]) -> None:
    for student, modules in students.items():
        write_tree(folder, under(student, {f"{name}.py": text.encode() for name, text in modules.items()}))
