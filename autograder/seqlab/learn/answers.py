"""What a learner may read afterwards: model answers, the explanation of a quiz, and rubrics."""

import ast
import re
from pathlib import Path

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.markdown import Markdown
from rich.panel import Panel
from rich.syntax import Syntax
from rich.text import Text

from seqcheck.core.text import tame
from seqcheck.source.program import text_of
from seqlab.course.explanations import EXPLANATIONS, read_explanations
from seqlab.course.folder import Assignment
from seqlab.course.mistakes import read_alternatives
from seqlab.course.stubs import BEGIN, END, definition, definitions, lines_of
from seqlab.course.uses import support_of
from seqlab.marks.rubric import read_rubrics

_DOCSTRING = re.compile(r'(?<=:\n)[ \t]*r?"""(?s:.*?)"""\n+')
_MARKER = re.compile(rf"(?m)^[ \t]*(?:{BEGIN}|{END})\n")


def solutions(assignment: Assignment, name: str, folder: Path) -> RenderableType:
    """The learner's code, the model answer and one in another style, side by side where the screen is wide enough."""
    exercise = assignment.manifest.exercise(name)
    if exercise.quiz:
        return Text("\n".join(explanation(assignment, name)) or f"{name} has no explanation.")
    own = text_of((folder / f"{exercise.module}.py").read_bytes()).replace("\r\n", "\n")
    versions = {"Yours": definition(own, name)} if name in definitions(own) else {}
    versions["The model answer"] = _with_helpers(assignment, assignment.reference[exercise.module], name)
    for style, modules in read_alternatives(assignment).items():
        if name in definitions(text := modules.get(exercise.module, "")):
            versions[f"Another style: {style.replace('_', ' ')}"] = _with_helpers(assignment, text, name)
            break
    return Columns([_panel(title, code) for title, code in versions.items()])


def explanation(assignment: Assignment, quiz: str) -> list[str]:
    explained = read_explanations(assignment) if (assignment.secret / EXPLANATIONS).exists() else {}
    return [f"{question}: {text}" for question, text in explained.get(quiz, {}).items()]


def rubric(assignment: Assignment, question: str) -> RenderableType:
    found = read_rubrics(assignment)[question]
    items = [f"- ({item.points:g}) {item.text}" for item in found.items]
    body = "\n".join([*items, "", found.notes]).strip() or "It has no rubric."
    heading = Text(f"Mark your own answer to {question}, out of {found.question.points:g} points:", "bold")
    return Group(heading, Markdown(body))


def _with_helpers(assignment: Assignment, module: str, name: str) -> str:
    """One definition as it is written, after the helpers and constants that it uses."""
    parts, lines = [], lines_of(module)
    for node in support_of(module, name, assignment.manifest.homes):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            own = getattr(node, "name", None)
            parts.append(definition(module, own) if own else "".join(lines[node.lineno - 1 : node.end_lineno]))
    return "\n".join(parts)


def _panel(title: str, code: str) -> Panel:
    bare = tame(_MARKER.sub("", _DOCSTRING.sub("", code))).strip()
    return Panel(Syntax(bare, "python", theme="ansi_light", word_wrap=True), title=title, expand=False)
