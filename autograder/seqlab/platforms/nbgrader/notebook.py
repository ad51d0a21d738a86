"""The source notebook, made from the reference modules and the handout, and the kinds of cell that nbgrader knows."""

import ast
import base64
import hashlib
import html
import itertools
import mimetypes
import re
from collections.abc import Iterator
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from seqcheck.core.manifest import Exercise, Written, import_names
from seqcheck.source.statements import Definition
from seqlab.core.errors import UserError
from seqlab.core.files import zip_bytes
from seqlab.core.templates import templates
from seqlab.course.folder import Assignment
from seqlab.course.stubs import BEGIN, definitions, solution_blocks
from seqlab.course.uses import names_bound
from seqlab.release.handout import handout_files
from seqlab.release.readme import chapter_for, chapters, find_table, tailored_readme

STAFF_ONLY = "seqlab-staff-only"  # The tag of a cell that `generate_assignment` drops.
SETUP_TITLE = "# @title Setup"
_SHARED = ""
UNANSWERED = "YOUR ANSWER HERE"


def source_notebook(assignment: Assignment) -> NotebookNode:
    manifest = assignment.manifest
    _refuse_clashes(assignment)
    files = {name: content for name, content in handout_files(assignment).items() if name not in assignment.blanks}
    files = {name: content for name, content in files.items() if not name.startswith(".")}
    archive = zip_bytes(files)
    before, reading, after = _reading_order(assignment)

    def explanation(chapter: str) -> NotebookNode:
        return prose(_self_contained(chapter, files))

    def render(template: str) -> str:
        facts = {"archive": base64.b64encode(archive).decode(), "stamp": hashlib.sha256(archive).hexdigest()[:16]}
        needed = import_names(["pytest", "rich", *manifest.requires])
        text = templates.get_template(f"nbgrader/{template}")
        return text.render(facts, name=assignment.name, manifest=manifest, needed=needed, title=SETUP_TITLE).strip()

    folded = {"cellView": "form", "jupyter": {"source_hidden": True}, "editable": False, "deletable": False}
    cells = [*map(explanation, before), prose(render("start.md"))]
    cells.append(new_code_cell(render("setup.py.txt"), metadata=folded))
    pieces = {module: _pieces(assignment, module) for module in manifest.modules}
    for number, exercise in enumerate(manifest.exercises, 1):
        cells += [*map(explanation, reading[exercise.name]), *_exercise_cells(assignment, number, pieces)]
    cells += map(explanation, after)
    if "experiment.py" in files:
        cells += [prose(render("experiment.md")), new_code_cell("# %run experiment.py")]
    cells += [prose(render("finish.md")), new_code_cell("# export()")]
    for question in manifest.written:
        cells += written_cells(question, question.name, UNANSWERED)
    return notebook_of(cells)


def _reading_order(assignment: Assignment) -> tuple[list[str], dict[str, list[str]], list[str]]:
    """The README's chapters: those before the setup cell, those due before each exercise, and those after the last.

    A README whose table of exercises has no links comes whole at the start.
    """
    readme = tailored_readme(assignment).text
    linked = {exercise.name: chapter_for(exercise.name, readme) for exercise in assignment.manifest.exercises}
    opening, *unread = chapters(readme)
    overview = [chapter for chapter in unread if find_table(chapter, list(linked))]
    if not any(linked.values()):
        overview = unread
    unread = [chapter for chapter in unread if chapter not in overview]
    due = {}
    for name, chapter in linked.items():
        count = unread.index(chapter) + 1 if chapter in unread else 0
        due[name], unread = unread[:count], unread[count:]
    return [opening, *overview], due, unread


def _self_contained(markdown: str, files: dict[str, bytes]) -> str:
    """With its pictures inside it, and without links to headings, which each notebook viewer spells differently."""

    def embedded(image: re.Match[str]) -> str:
        if image["path"] not in files:
            return image[0]
        kind, data = mimetypes.guess_type(image["path"])[0], base64.b64encode(files[image["path"]]).decode()
        return f'<img alt="{html.escape(image["words"])}" src="data:{kind};base64,{data}">'

    markdown = re.sub(r"!\[(?P<words>[^\]]*)\]\((?P<path>[^)]+)\)", embedded, markdown)
    return re.sub(r"\[([^\]]*)\]\(#[^)]+\)", r"\1", markdown)


def _exercise_cells(
    assignment: Assignment, number: int, pieces: dict[str, list[tuple[str, str]]]
) -> Iterator[NotebookNode]:
    """One exercise, after whatever stands above it in its module. What it uses up of `pieces` is taken out of them."""
    *earlier, exercise = assignment.manifest.exercises[:number]
    module, later = exercise.module, assignment.manifest.exercises[number:]
    if all(other.module != module for other in earlier):
        summary, _, rest = (ast.get_docstring(ast.parse(assignment.plan.trimmed(module))) or "").partition("\n\n")
        yield prose(f"**Module `{module}`.** {html.escape(summary, False)}\n\n{fenced(rest) if rest else ''}")
    left = pieces[module]
    at = [owner for owner, _ in left].index(exercise.name)
    end = at + 1 if any(other.module == module for other in later) else len(left)
    due = [(index, *piece) for index, piece in enumerate(left[:end]) if piece[0] in (_SHARED, STAFF_ONLY)]
    # A helper with a gap to fill goes with the exercise, since only an answer cell may have markers.
    gapped = [piece for piece in due if piece[1] == _SHARED and BEGIN in piece[2]]
    answer = "\n\n\n".join(piece[2] for piece in sorted([*gapped, (at, *left[at])]))
    support = [piece for piece in due if piece not in gapped]
    yield from (_support_cell(owner, code) for index, owner, code in support if index < at)
    worth = f"{exercise.points:g} points{' of extra credit' if exercise.extra else ''}"
    yield prose(f"### Exercise {number}: `{exercise.name}` ({worth})")
    yield answer_cell(exercise, answer)
    yield from (_support_cell(owner, code) for index, owner, code in support if index > at)
    yield grade_cell(exercise)
    pieces[module] = [piece for index, piece in enumerate(left) if (index, *piece) not in due]


def _support_cell(owner: str, code: str) -> NotebookNode:
    # A staff cell keeps its markers: should it not be dropped, nbgrader refuses to release the notebook.
    return new_code_cell(code, metadata={"tags": [STAFF_ONLY]} if owner == STAFF_ONLY else {})


def _pieces(assignment: Assignment, module: str) -> list[tuple[str, str]]:
    """A module's code in order, less its docstring and its imports from its siblings, and whose each piece is."""
    manifest, text = assignment.manifest, assignment.plan.trimmed(module)
    lines, tree = text.split("\n"), ast.parse(text)
    owners = [_SHARED] * len(lines)
    for name, span in definitions(text).items():
        if name in (exercise.name for exercise in manifest.exercises if exercise.module == module):
            owners[span] = [name] * len(lines[span])
    for begin, end in solution_blocks(text, assignment.reference_path(module)):
        if lines[begin - 1].startswith("#"):
            owners[begin - 1 : end] = [STAFF_ONLY] * (end - begin + 1)
    changes: dict[ast.stmt, list[str]] = {tree.body[0]: []} if ast.get_docstring(tree) else {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module in manifest.modules:
            renames = [f"{alias.asname} = {alias.name}" for alias in node.names if alias.asname]
            changes[node] = [" " * node.col_offset + line for line in renames or ["pass"] * bool(node.col_offset)]
    for node in sorted(changes, key=lambda node: -node.lineno):
        span = slice(node.lineno - 1, node.end_lineno)
        lines[span], owners[span] = changes[node], [owners[span.start]] * len(changes[node])
    groups = itertools.groupby(zip(owners, lines), key=lambda pair: pair[0])
    pieces = [(owner, "\n".join(line for _, line in group).strip()) for owner, group in groups]
    return [piece for piece in pieces if piece[1]]


def _refuse_clashes(assignment: Assignment) -> None:
    seen = dict.fromkeys(["check", "export"], ("the notebook's setup cell", ""))
    for module in assignment.manifest.modules:
        nodes = ast.parse(assignment.plan.trimmed(module)).body
        nodes = [node for node in nodes if isinstance(node, Definition | ast.Assign | ast.AnnAssign)]
        here = {name: ast.unparse(node) for node in nodes for name in sorted(names_bound(node))}
        for name, code in here.items():
            other, earlier = seen.setdefault(name, (f"{module}.py", code))
            if earlier != code:
                raise UserError(
                    f"{assignment.reference_path(module)}: '{name}' means something else in {other}. "
                    "A notebook is one namespace, so rename it."
                )


def notebook_of(cells: list[NotebookNode]) -> NotebookNode:
    for number, cell in enumerate(cells, 1):
        cell.id = f"cell-{number}"  # In place of a random one, so that a release depends only on the course.
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    language = {"name": "python", "pygments_lexer": "ipython3"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel, "language_info": language})


def prose(text: str) -> NotebookNode:
    """Fixed text. It has no nbgrader id, as the set of those cannot change once there are submissions."""
    return new_markdown_cell(text.strip(), metadata={"editable": False, "deletable": False})


def answer_cell(exercise: Exercise, code: str) -> NotebookNode:
    return new_code_cell(code, metadata=_role(f"{exercise.name}-code", solution=True))


def grade_cell(exercise: Exercise) -> NotebookNode:
    """For a student it runs the visible tests. In grading it is never run, and gets the result as its output."""
    code = f'check("{exercise.name}")'
    return new_code_cell(code, metadata=_role(exercise.name, grade=True, locked=True, points=exercise.points))


def written_cells(question: Written, heading: str, answer: str) -> list[NotebookNode]:
    quoted = "\n".join(f"> {line}".rstrip() for line in question.prompt.strip().splitlines())
    role = _role(question.name, grade=True, solution=True, points=question.points)
    return [
        prose(f"## {heading}\n\n{quoted}\n>\n> ({question.points:g} points)"),
        new_markdown_cell(answer, metadata=role),
    ]


def fenced(text: str) -> str:
    """Markdown that keeps the layout of some text."""
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text}\n{fence}"


def _role(name: str, **role: Any) -> dict[str, Any]:
    plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "task": False}
    return {"nbgrader": plain | role | {"grade_id": name}}
