"""What can be matched in one work: the code and the wrong results of each exercise, comments, and written answers."""

import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from seqlab.core.exercise_result import ExerciseResult
from seqlab.course.folder import Assignment
from seqlab.integrity.definitions import ALL_CHARACTERS, Definition, Outline, code_of, comments_of, outline_of
from seqlab.integrity.fingerprints import code_prints, prose_prints
from seqlab.integrity.steps import routines_of, simplified
from seqlab.integrity.works import Work

Place = tuple[str, int]  # A file, or a written question, and a line of it.
_BUILT_IN = {name: name for name in dir(builtins)}


class Part(NamedTuple):
    """Works are compared part by part."""

    kind: Literal["code", "behaviour", "comments", "answer"]
    name: str = ""


@dataclass
class Traits:
    prints: dict[Part, dict[int, list[tuple[str, list[int]]]]] = field(default_factory=lambda: defaultdict(dict))
    code: dict[str, list[Definition]] = field(default_factory=dict)  # By exercise.
    whole: bool = True

    def places(self, part: Part, fingerprint: int) -> Iterator[Place]:
        return ((file, line) for file, lines in self.prints[part][fingerprint] for line in lines)


class TraitReader:
    """It leaves out all that the assignment gave to everyone."""

    def __init__(self, assignment: Assignment) -> None:
        manifest = assignment.manifest
        self._exercises = [exercise.name for exercise in manifest.exercises]
        self._quizzes = {exercise.name for exercise in manifest.exercises if exercise.quiz}
        texts = {name: source.text for name, source in assignment.given.items()} | assignment.stubs
        texts |= {module: assignment.reference[module] for module in manifest.earlier}
        self._given_lines = {line.strip() for text in assignment.stubs.values() for line in text.split("\n")}
        prose = [question.prompt for question in manifest.written]
        prose += [comment for text in texts.values() for _, comment in comments_of(text)]
        self._given = {fingerprint for fingerprint, _ in prose_prints(enumerate(prose))}
        self._given_names = set(self._exercises)
        for name, text in texts.items():
            outline = outline_of({name: text}, self._exercises)
            self._given_names |= outline.definitions.keys() if name in assignment.stubs else set()
            for definition in (each for same_name in outline.definitions.values() for each in same_name):
                for routine in routines_of(definition.node, self._fixed_names(outline)):
                    self._given.update(fingerprint for fingerprint, _ in code_prints(routine))
                    self._given.update(fingerprint for fingerprint, _ in code_prints(simplified(routine)))

    def read(self, work: Work) -> Traits:
        outline = outline_of(work.files, self._exercises)
        traits = Traits(code=code_of(outline, self._exercises), whole=outline.whole)
        fixed = self._fixed_names(outline)
        lines = {file: text.split("\n") for file, text in work.files.items()}

        def add(part: Part, file: str, prints: Iterable[tuple[int, list[int]]]) -> None:
            for fingerprint, numbers in prints:
                if fingerprint not in self._given:
                    traits.prints[part].setdefault(fingerprint, []).append((file, numbers))

        for exercise, definitions in traits.code.items():
            # A quiz has one right answer, so only a wrong one says anything.
            for definition in definitions if exercise not in self._quizzes else []:
                text = lines[definition.file]
                written = {number for number in definition.lines if text[number - 1].strip() not in self._given_lines}
                for routine in map(simplified, routines_of(definition.node, fixed) if written else []):
                    prints = (each for each in code_prints(routine) if not written.isdisjoint(each[1]))
                    add(Part("code", exercise), definition.file, prints)
        room = ALL_CHARACTERS
        for file, source in work.files.items():
            comments = [(line, text) for line, text in comments_of(source[:room]) if not text.startswith(" %% cell")]
            add(Part("comments"), file, prose_prints(comments))
            room = max(0, room - len(source))
        for question, answer in work.answers.items():
            add(Part("answer", question), question, prose_prints(enumerate(sentences(answer), 1)))
        for result in work.failed:
            add(Part("behaviour", result.name), "", ((hash(symptom), []) for symptom in _symptoms(result)))
        return traits

    def _fixed_names(self, outline: Outline) -> dict[str, str]:
        """Those that a student did not choose, each with its real name."""
        names = _BUILT_IN | outline.imported
        fixed = {name: real for name, real in names.items() if real not in outline.definitions}
        return fixed | {name: name for name in self._given_names}


def sentences(answer: str) -> list[str]:
    return [sentence for sentence in re.split(r"(?<=[.!?]) +|\n", answer) if sentence.strip()]


def _symptoms(result: ExerciseResult) -> Iterator[tuple[object, ...]]:
    """How an exercise went wrong, from the outline to the detail. A hole left in the code is not a way of being wrong."""
    failed = [check for check in result.checks if not check.passed]
    if not failed or any("NotImplementedError" in check.reason for check in failed):
        return
    outline = (result.mistake, *((check.title, check.reason) for check in failed))
    yield outline
    failures = [result.counterexample, *(check.failure for check in failed)]
    # Addresses differ from run to run.
    results = [(each.call, re.sub(r"0x\w+", "", each.actual)) for each in failures if each and each.actual]
    if results:
        yield (*outline, *results)
