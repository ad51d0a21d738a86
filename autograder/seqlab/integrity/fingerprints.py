"""What can be matched in one work: the code and the wrong results of each exercise, comments, and written answers.

Each fingerprint is the hash of a small piece, and holds within one process.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, NamedTuple

from seqcheck.source.blocks import with_unix_lines
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.files import read_text
from seqlab.course.folder import Assignment
from seqlab.integrity.definitions import Definition, Outline, code_of, comments_of, outline_of
from seqlab.integrity.normal_form import Routine, Step, Term, formula_of, routines_of, simplified, variables_in

Place = tuple[str, int]  # A file, or a written question, and a line of it.
_BUILT_IN = {name: name for name in dir(builtins)}
_ANY_ORDER = {"Add", "Mult", "Eq", "NotEq", "And", "Or", "BitAnd", "BitOr"}
_SMALLEST_TERM = 3
_RUN_OF_WORDS = 3


@dataclass(eq=False)
class Work:
    """What is compared: a hand-in of the class or of an earlier term, or one of the course's own solutions."""

    name: str
    files: dict[str, str]
    origin: Literal["class", "earlier", "course"] = "class"
    title: str = ""  # A student's full name, or which of the course's solutions it is.
    answers: dict[str, str] = field(default_factory=dict)
    failed: list[ExerciseResult] = field(default_factory=list)
    partners: list[str] = field(default_factory=list)  # The other members of the group.

    def __post_init__(self) -> None:
        self.files = {name: with_unix_lines(text) for name, text in self.files.items()}


class Part(NamedTuple):
    """Works are compared part by part."""

    kind: Literal["code", "behaviour", "comments", "answer"]
    name: str = ""


Found = tuple[Part, str, Iterable[tuple[int, list[int]]]]  # Fingerprints of a part in one file, with their lines.


@dataclass
class Fingerprints:
    prints: dict[Part, dict[int, list[tuple[str, list[int]]]]] = field(default_factory=lambda: defaultdict(dict))
    code: dict[str, list[Definition]] = field(default_factory=dict)  # By exercise.
    whole: bool = True

    def places(self, part: Part, fingerprint: int) -> Iterator[Place]:
        return ((file, line) for file, lines in self.prints[part][fingerprint] for line in lines)


class Fingerprinter:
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
        # Any of the handout's words may be kept or pasted as comments, in docstrings or not.
        pages = [read_text(path) for path in sorted(assignment.public.glob("*.md"))]
        prose = [*(question.prompt for question in manifest.written), *texts.values(), *pages]
        self._given = {fingerprint for fingerprint, _ in prose_prints(enumerate(prose))}
        self._given_names = set(self._exercises)
        for name, text in texts.items():
            outline = outline_of({name: text}, self._exercises)
            self._given_names |= outline.definitions.keys() if name in assignment.stubs else set()
            for definition in chain.from_iterable(outline.definitions.values()):
                for routine in routines_of(definition.node, self._fixed_names(outline)):
                    self._given.update(fingerprint for fingerprint, _ in code_prints(routine))
                    self._given.update(fingerprint for fingerprint, _ in code_prints(simplified(routine, {})))

    def read(self, work: Work) -> Fingerprints:
        outline = outline_of(work.files, self._exercises)
        fingerprints = Fingerprints(code=code_of(outline, self._exercises), whole=outline.whole)
        in_code = chain(self._code(work, outline, fingerprints.code), self._comments(work, fingerprints.code))
        for part, file, prints in chain(in_code, _answers(work, self._given), _behaviour(work)):
            for fingerprint, lines in prints:
                if fingerprint not in self._given:
                    fingerprints.prints[part].setdefault(fingerprint, []).append((file, lines))
        return fingerprints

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
            yield Part("comments"), file, prose_prints(own, self._given)


def _answers(work: Work, given: Container[int]) -> Iterator[Found]:
    for question, answer in work.answers.items():
        yield Part("answer", question), question, prose_prints(enumerate(sentences(answer), 1), given)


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


def code_prints(routine: Routine) -> Iterator[tuple[int, list[int]]]:
    """With their lines: each expression, and each step with the one around it, before it, and behind its variables."""
    roles = {name: hash(("parameter", index)) for index, name in enumerate(routine.parameters)}
    shapes: dict[Step, int] = {}
    last_writer: dict[str, Step] = {}
    last_in_block: dict[tuple[Step | None, bool], Step] = {}
    for step in routine.steps:
        with suppress(RecursionError):
            pieces: list[int] = []
            shape = shapes[step] = _digest(step.term, {}, pieces)[0]
            # In place of its name, a variable goes by the shape of the step that first sets it.
            for index, name in enumerate(step.binds):
                roles.setdefault(name, hash((shape, index)))
            _digest(step.term, roles, pieces)
            block = (step.parent, step.in_else)
            neighbours = [("in", step.parent), ("after", last_in_block.get(block))]
            neighbours += [("uses", last_writer.get(name)) for name in variables_in(step.term)]
            pieces += [hash((link, shape, shapes[other])) for link, other in neighbours if other in shapes]
            yield from ((piece, step.lines) for piece in pieces)
            last_writer |= dict.fromkeys(step.binds + step.changes, step)
            last_in_block[block] = step


def _digest(term: Term, roles: Mapping[str, int], pieces: list[int]) -> tuple[int, int]:
    """A term's hash and size. The hashes of all within it that are large enough are added to `pieces`."""
    if isinstance(term, str):
        return roles.get(term, 0), 1
    digests, size = [], 1
    for part in term[1:]:
        digest, part_size = _digest(part, roles, pieces)
        digests.append(digest)
        size += part_size
    digest = hash((term[0], *(sorted(digests) if term[0] in _ANY_ORDER else digests)))
    if size >= _SMALLEST_TERM:
        pieces.append(digest)
    return digest, size


def prose_prints(lines: Iterable[tuple[int, str]], given: Container[int] = ()) -> Iterator[tuple[int, list[int]]]:
    """Each run of a few words, whatever their case, punctuation and line breaks, with its lines.

    A run is left out if each of its words is part of a `given` run, as where two pasted passages meet.
    """
    words = [(word, number) for number, line in lines for word in re.findall(r"\w+", line.casefold())]
    runs = [range(start, start + _RUN_OF_WORDS) for start in range(len(words) - _RUN_OF_WORDS + 1)]
    hashes = {run: hash(tuple(words[index][0] for index in run)) for run in runs}
    pasted = {index for run in runs if hashes[run] in given for index in run}
    for run in runs:
        if not pasted.issuperset(run):
            yield hashes[run], [words[index][1] for index in run]
