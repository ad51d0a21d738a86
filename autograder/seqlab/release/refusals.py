"""Reasons not to release, other than leaks: a failing reference, a lost edit, or words about something absent."""

import ast
import difflib
import re
from collections.abc import Iterator

from seqcheck.core.manifest import Written
from seqcheck.source.folder import read_sources
from seqcheck.source.statements import Definition
from seqlab.core.errors import GraderFault
from seqlab.core.files import read_text
from seqlab.course.folder import Assignment
from seqlab.course.stubs import unstamped, was_edited
from seqlab.course.uses import imports
from seqlab.intake.submission import Submission
from seqlab.release.readme import scripts_needed

_DIFF_LINES = 12


def failing_reference(assignment: Assignment) -> Iterator[str]:
    """The tests that the reference solution fails. No student could earn their points."""
    from seqlab.grading.grader import Grader  # Not at the top: it refuses Windows, where `learn` must run.

    with Grader.for_own_code(assignment) as grader:
        grader.search = False
        try:
            result = grader.grade(Submission.of_texts("reference", assignment.reference))
        except GraderFault as fault:
            yield str(fault)
            return
    for exercise in result.exercises:
        if exercise.status != "passed":
            failed = [check.title for check in exercise.checks if not check.passed]
            yield f"{exercise.name}: {exercise.summary or '; '.join(failed)}"


def edited_stubs(assignment: Assignment) -> Iterator[str]:
    """A handout is made afresh, so an edit to a generated file would not be in it. An outdated one does no harm."""
    for name, text in assignment.generated.items():
        path, source = assignment.public / name, assignment.source_of(name)
        if not path.exists():
            continue
        wanted, found = (unstamped(version).rstrip().splitlines() for version in (text, read_text(path)))
        if wanted != found and was_edited(path, source):
            changes = [line for line in difflib.unified_diff(wanted, found, n=0, lineterm="") if line[0] != "@"][2:]
            yield f"{path} has been edited, but it is generated, so students would not get this change:"
            yield from (f"  {line}" for line in changes[:_DIFF_LINES])
            yield f"Make it in {source}. Then 'seqlab verify {assignment.name} --update' writes {name} anew."


def dangling_mentions(assignment: Assignment) -> Iterator[str]:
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
