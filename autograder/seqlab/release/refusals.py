"""Reasons not to release a handout: a lost edit, words about something absent, or a secret in its files."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from seqcheck.core.manifest import Written
from seqcheck.core.suite import PUBLIC_SEED
from seqcheck.source.folder import read_sources
from seqcheck.source.statements import Definition
from seqlab.core.errors import UserError
from seqlab.core.files import read_text, read_tree
from seqlab.course.folder import Assignment, Course
from seqlab.course.stubs import BEGIN, edits_in, lines_of, owner_of, solution_blocks
from seqlab.course.uses import imports
from seqlab.release.readme import scripts_needed

_DIFF_LINES = 12
_TELLING = 100  # Characters of solution code in a row that do not coincide by chance.
_WHOLE = 40  # And the least for a block that is shorter than that.
_MOST = 0.75  # With this share of an answer in hand, a student has little left to write.


def check_handout(assignment: Assignment, files: Mapping[str, bytes]) -> None:
    """Raise UserError if these files would mislead a student, or give away a secret."""
    leaks = [f"{assignment.name} would leak: {leak}." for leak in _leaks(assignment.course, files)]
    if leaks and assignment.plan.provided:
        leaks.append("If an answer in `give` shares that code, keep it as an exercise, or leave out both.")
    if reasons := [*edited_stubs(assignment), *_dangling_mentions(assignment), *leaks]:
        raise UserError("\n".join(reasons))


def edited_stubs(assignment: Assignment) -> Iterator[str]:
    """A handout is made afresh, so an edit to a generated file would not be in it. An outdated one does no harm."""
    for name, text in assignment.generated.items():
        path, source = assignment.public / name, assignment.source_of(name)
        if changes := edits_in(path, text):
            yield f"{path} has been edited, but it is generated, so students would not get this change:"
            yield from (f"  {line}" for line in changes[:_DIFF_LINES])
            yield f"Make it in {source}. Then 'seqlab verify {assignment.name} --update' writes {name} anew."


def _dangling_mentions(assignment: Assignment) -> Iterator[str]:
    """Docstrings and written questions that lean on an absent exercise, or on an experiment that cannot run."""
    plan, manifest = assignment.plan, assignment.manifest
    if not plan.absent:
        return
    texts = {
        question.name: (question.prompt, assignment.course.manifest_path(assignment.name))
        for question in manifest.written
    }
    for module, stub in assignment.stubs.items():
        for node in ast.parse(stub).body:
            if isinstance(node, Definition) and node.name not in manifest.skipped:
                texts[node.name] = ast.unparse(node), assignment.reference_path(module)
    for user, (text, path) in texts.items():
        if named := {(module, name) for module, name in plan.absent if re.search(rf"`{name}[`(]", text)}:
            yield plan.advice(named, [user], ", to which its wording refers") + f"\n  - Reword {user} in {path}."
    for script, missing in plan.unusable.items():
        if users := [question.name for question in manifest.written if script in _scripts(assignment, question)]:
            yield plan.advice(missing, users, f", which {script}.py imports")


def _scripts(assignment: Assignment, question: Written) -> set[str]:
    """The modules that the README says a question needs, or else those that it names, and all that they may import."""
    sources = read_sources(assignment.public)
    if declared := {script for name, script in scripts_needed(assignment) if name == question.name}:
        return declared
    named = {name for name in sources if re.search(rf"\b(the {name}|{name}\.py)\b", question.prompt)}
    imported = {module for name in named - assignment.plan.unusable.keys() for module, _ in imports(sources[name].text)}
    return named | imported


def _leaks(course: Course, files: Mapping[str, bytes]) -> Iterator[str]:
    """Whole secret files, runs of lines from any assignment's answers, markers and the seed."""
    secret = {
        _squeeze(data.decode(errors="replace")): name for name, data in read_tree(course.root / "solutions").items()
    }
    passages = _secret_passages(course)
    for name, content in files.items():
        text = _squeeze(content.decode(errors="replace"))
        if len(text) < _WHOLE // 2:
            continue
        if text in secret:
            yield f"{name} is a copy of solutions/{secret[text]}"
        elif place := next((place for passage, place in passages.items() if passage in text), None):
            yield f"{name} holds the answer at {place}"
        elif _squeeze(BEGIN) in text:
            yield f"{name} holds a solution marker, but is not a module of any exercise"
        elif course.seed != PUBLIC_SEED and len(course.seed) >= 16 and course.seed in text:
            yield f"{name} holds the private seed"


@dataclass(frozen=True)
class _Secret:
    """The code between one pair of markers."""

    owner: str  # The definition that it is in, if any.
    path: Path
    first_line: int
    lines: list[str]  # Without white space.

    def passages(self) -> Iterator[tuple[str, int]]:
        """Each telling run of lines, with the number of its first."""
        for start in range(len(self.lines)):
            passage = ""
            for line in self.lines[start:]:
                passage += line if len(passage) < _TELLING else ""
            if len(passage) >= (_TELLING if start else _WHOLE):
                yield passage, self.first_line + start

    def is_mostly_in(self, code: str) -> bool:
        lines = [line for line in self.lines if not line.startswith("#")]
        return sum(len(line) for line in lines if line in code) > _MOST * sum(map(len, lines))


def _secret_passages(course: Course) -> dict[str, str]:
    """With their places. What the course gives is no secret, unless it is most of an answer that the course sets."""
    in_force, skipped, given = [], [], []
    for name in course.all_names:
        left_out = course.selection(name).kept.skipped if name in course.settings.assignments else []
        for path in sorted((course.root / "solutions" / name).glob("*.py")):
            for answer in _answers(path):
                if answer.owner not in left_out:
                    in_force.append(answer)
                elif answer.owner in course.tailoring(name).give:
                    given.append("".join(answer.lines))
                else:
                    skipped.append(answer)
    places = {}
    for answer in skipped + in_force:
        is_given_away = answer in in_force and any(map(answer.is_mostly_in, given))
        for passage, line in answer.passages():
            if is_given_away or not any(passage in code for code in given):
                place = f"{answer.path.relative_to(course.root)}:{line}"
                places[passage] = f"{place}, in {answer.owner}" if answer.owner else place
    return places


def _answers(path: Path) -> Iterator[_Secret]:
    text = read_text(path)
    lines = [_squeeze(line) for line in lines_of(text)]
    for begin, end in solution_blocks(text, path):
        yield _Secret(owner_of(text, begin), path, begin + 1, lines[begin : end - 1])


def _squeeze(text: str) -> str:
    return "".join(text.split())
