"""Why a quiz's answers are right. The explanations are secret until the course's settings release them."""

from typing import Literal

from pydantic import BaseModel

from seqlab.core.errors import UserError
from seqlab.core.files import read_toml
from seqlab.core.result import Result
from seqlab.course.folder import Assignment
from seqlab.course.tailoring import suggestion

EXPLANATIONS = "explanations.toml"


class _Explanations(BaseModel, extra="forbid"):
    format: Literal[1]
    quizzes: dict[str, dict[str, str]]  # By exercise, and then by question.


def read_explanations(assignment: Assignment) -> dict[str, dict[str, str]]:
    """For each quiz, the explanation of each question, as one paragraph."""
    path = assignment.secret / EXPLANATIONS
    if not path.is_file():
        raise UserError(f"There is no {path}, so the quiz of {assignment.name} cannot be explained.")
    quizzes = read_toml(path, _Explanations).quizzes
    known = [exercise.name for exercise in assignment.plan.selection.whole.exercises if exercise.quiz]
    for name in sorted(quizzes.keys() - set(known)):
        raise UserError(f"{path}: {assignment.name} has no quiz '{name}'. {suggestion(name, known)}")
    return {name: {key: " ".join(text.split()) for key, text in quiz.items()} for name, quiz in quizzes.items()}


def released_explanations(assignment: Assignment) -> dict[str, dict[str, str]]:
    """What students may read, which is nothing until the course's settings name this assignment."""
    return read_explanations(assignment) if assignment.name in assignment.course.settings.explain_quizzes else {}


def with_explanations(result: Result, explanations: dict[str, dict[str, str]]) -> Result:
    """The result with these explanations in place of any that it had."""
    if not explanations and not any(exercise.explanations for exercise in result.exercises):
        return result
    exercises = [
        exercise.model_copy(update={"explanations": explanations.get(exercise.name, {})})
        for exercise in result.exercises
    ]
    return result.model_copy(update={"exercises": exercises})
