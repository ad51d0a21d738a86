"""What can be matched in one work: the code and the wrong results of each exercise, comments, and written answers."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, NamedTuple

from seqlab.core.exercise_result import ExerciseResult
from seqlab.course.folder import Assignment
from seqlab.integrity.definitions import Definition, Outline, code_of, comments_of, outline_of
from seqlab.integrity.fingerprints import code_prints, prose_prints
from seqlab.integrity.simplify import formula_of, simplified
from seqlab.integrity.steps import routines_of
from seqlab.integrity.works import Work

Place = tuple[str, int]  # A file, or a written question, and a line of it.
_BUILT_IN = {name: name for name in dir(builtins)}


class Part(NamedTuple):
    """Works are compared part by part."""

    kind: Literal["code", "behaviour", "comments", "answer"]
    name: str = ""


Found = tuple[Part, str, Iterable[tuple[int, list[int]]]]  # Fingerprints of a part in one file, with their lines.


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
        self._given_comments = {comment.strip() for text in texts.values() for _, comment in comments_of(text)}
        self._given_comments.add("YOUR CODE HERE")  # nbgrader's.
        prompts = [question.prompt for question in manifest.written]
        self._given = {fingerprint for fingerprint, _ in prose_prints(enumerate(prompts))}
        self._given_names = set(self._exercises)
        for name, text in texts.items():
            outline = outline_of({name: text}, self._exercises)
            self._given_names |= outline.definitions.keys() if name in assignment.stubs else set()
            for definition in chain.from_iterable(outline.definitions.values()):
                for routine in routines_of(definition.node, self._fixed_names(outline)):
                    self._given.update(fingerprint for fingerprint, _ in code_prints(routine))
                    self._given.update(fingerprint for fingerprint, _ in code_prints(simplified(routine, {})))

    def read(self, work: Work) -> Traits:
        outline = outline_of(work.files, self._exercises)
        traits = Traits(code=code_of(outline, self._exercises), whole=outline.whole)
        in_code = chain(self._code(work, outline, traits.code), self._comments(work, traits.code))
        for part, file, prints in chain(in_code, _answers(work), _behaviour(work)):
            for fingerprint, lines in prints:
                if fingerprint not in self._given:
                    traits.prints[part].setdefault(fingerprint, []).append((file, lines))
        return traits

    def _fixed_names(self, outline: Outline) -> dict[str, str]:
        """Those that a student did not choose, each with its real name."""
        names = _BUILT_IN | outline.imported
        fixed = {name: real for name, real in names.items() if real not in outline.definitions}
        return fixed | {name: name for name in self._given_names}

    def _code(self, work: Work, outline: Outline, code: dict[str, list[Definition]]) -> Iterator[Found]:
        fixed, formulas = self._fixed_names(outline), {}
        for definition in chain.from_iterable(code.values()):
            if isinstance(node := definition.node, ast.FunctionDef) and node.name not in fixed:
                for formula in filter(None, map(formula_of, routines_of(node, fixed))):
                    formulas[node.name] = formula
        lines = {file: text.split("\n") for file, text in work.files.items()}
        for exercise, definitions in code.items():
            # A quiz has one right answer, so only a wrong one says anything.
            for definition in definitions if exercise not in self._quizzes else []:
                text = lines[definition.file]
                written = {number for number in definition.lines if text[number - 1].strip() not in self._given_lines}
                if not written or getattr(definition.node, "name", "") in formulas:
                    continue
                for routine in routines_of(definition.node, fixed):
                    prints = code_prints(simplified(routine, formulas))
                    yield Part("code", exercise), definition.file, (p for p in prints if not written.isdisjoint(p[1]))

    def _comments(self, work: Work, code: dict[str, list[Definition]]) -> Iterator[Found]:
        """Those in the exercises' code. Elsewhere a notebook has comments that the release wrote."""
        inside: dict[str, set[int]] = defaultdict(set)
        for definition in chain.from_iterable(code.values()):
            inside[definition.file].update(definition.lines)
        for file, lines in inside.items():
            comments = [(line, text) for line, text in comments_of(work.files[file]) if line in lines]
            own = [(line, text) for line, text in comments if text.strip() not in self._given_comments]
            yield Part("comments"), file, prose_prints(own)


def _answers(work: Work) -> Iterator[Found]:
    for question, answer in work.answers.items():
        yield Part("answer", question), question, prose_prints(enumerate(sentences(answer), 1))


def _behaviour(work: Work) -> Iterator[Found]:
    for result in work.failed:
        yield Part("behaviour", result.name), "", ((hash(symptom), []) for symptom in _symptoms(result))


def sentences(answer: str) -> list[str]:
    return [sentence for sentence in re.split(r"(?<=[.!?]) +|\n", answer) if sentence.strip()]


def _symptoms(result: ExerciseResult) -> Iterator[tuple[object, ...]]:
    """How an exercise went wrong, from the outline to the detail."""
    failed = [check for check in result.checks if not check.passed]
    failures = [result.counterexample, *(check.failure for check in failed)]
    # Addresses differ from run to run.
    results = [(each.call, re.sub(r"0x\w+", "", each.actual)) for each in failures if each and each.actual]
    unfinished = any("NotImplementedError" in check.reason for check in failed)
    if unfinished or (len(failed) == len(result.checks) and not results):
        return  # Code that never gives a result fails alike for everyone.
    outline = (result.mistake, *((check.title, check.reason) for check in failed))
    yield outline
    if results:
        yield (*outline, *results)
