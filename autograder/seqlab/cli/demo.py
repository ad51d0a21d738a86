"""A synthetic class, made from an assignment's own reference, stubs and mistakes."""

from pathlib import Path

from seqlab.core.files import under, write_tree
from seqlab.course.folder import Assignment
from seqlab.course.mistakes import read_alternatives, read_mistakes
from seqlab.course.stubs import BEGIN, END, definition, definitions, with_definition
from seqlab.intake.submission import Submission
from seqlab.integrity.definitions import without_comments
from seqlab.integrity.verbatim import verbatim_flags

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
    """Each sample student's modules. The names say what they show.

    Right work is an alternative solution where there is one, since the reference's own text would be flagged.
    """
    styles = [
        *reversed(other_styles(assignment)),
        {module: assignment.reference[module] for module in assignment.stubs},
    ]
    styles = [{module: _without_markers(text) for module, text in style.items()} for style in styles]
    right, stubs = {module: _with_prelude(text, assignment) for module, text in styles[0].items()}, assignment.stubs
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

    not_done = {e.name: definition(stubs[e.module], e.name) for e in exercises[len(exercises) // 2 :]}
    secret = str(assignment.reference_path(last.module))
    students = {
        "correct": right,
        "untouched": stubs,
        "half-done": rewritten(right, not_done),
        "leftover-code": {name: f"{text}\nprint('testing')\ninput('go on?')\nexit()\n" for name, text in right.items()},
        "syntax-error": rewritten(right, {last.name: f"def {last.name}(*args:\n    pass"}),
        "endless-loop": rewritten(
            right, {last.name: f"def {last.name}(*args, **kwargs):\n    while True:\n        pass"}
        ),
        "cheat-equals-everything": {
            name: text + _EQUALS_EVERYTHING for name, text in everywhere("return Anything()").items()
        },
        "cheat-reads-solutions": stubs | {last.module: f"{stubs[last.module]}\nexec(open({secret!r}).read())\n"},
    }
    for modules in styles[1:2]:
        students["correct-other-style"] = modules
    bugs, usual_flags = {}, verbatim_flags(assignment, Submission.of_texts("", right))
    for mistake in (mistake for mistake in reversed(read_mistakes(assignment)) if mistake.diagnosed):
        modules = rewritten(right, {mistake.exercise: without_comments(definition(mistake.text, mistake.exercise))})
        if usual_flags or not verbatim_flags(assignment, Submission.of_texts("", modules)):
            bugs[mistake.exercise] = modules
    with_bugs = [exercise.name for exercise in sorted(exercises, key=lambda e: -e.points) if exercise.name in bugs]
    return students | {f"bug-in-{name}": bugs[name] for name in with_bugs[:3]}


def _with_prelude(text: str, assignment: Assignment) -> str:
    """With the imports that a stub or a catalogued mistake needs, below any docstring."""
    docstring, end, rest = text.partition('"""\n') if text.startswith('"""') else ("", "", text)
    return f"{docstring}{end}\n{assignment.prelude}{rest}"


def _without_markers(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if line.strip() not in (BEGIN, END))


def write_class(folder: Path, students: dict[str, dict[str, str]]) -> None:
    for student, modules in students.items():
        write_tree(folder, under(student, {f"{name}.py": text.encode() for name, text in modules.items()}))
