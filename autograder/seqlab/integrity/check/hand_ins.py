"""Who sits the check, and their code as grading loaded it, from the folder that `grade` wrote."""

import ast
import re
from dataclasses import dataclass, field
from pathlib import Path

from seqcheck.source.program import Source, text_of
from seqlab.core.errors import UserError
from seqlab.core.result import CODE, RESULT, Result, read_result
from seqlab.course.folder import Assignment

_POINTS_TO = re.compile(r"importlib\.import_module\(('[^'\n]+')\)")  # In a file that `grade` adds, for another name.


@dataclass(frozen=True)
class Sitter:
    student: str
    name: str
    code: dict[str, str]  # As in a result.
    attempted: list[str]  # The exercises that have code to ask about.


@dataclass
class Sitters:
    assignment: str
    students: list[Sitter] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_sitters(out: Path) -> Sitters:
    """Each member of a group sits the check. Those who are absent or excused do not."""
    assignments, students, warnings = set(), [], []
    for path in sorted(out.glob(f"*/{RESULT}")):
        try:
            result = read_result(path)
        except UserError as error:
            warnings.append(f"{error} That student has no sheet.")
            continue
        assignments.add(result.assignment)
        if result.status != "absent" and not result.excused and not result.group_only:
            students.append(Sitter(path.parent.name, result.name or "", result.code, _attempted(result)))
    if not assignments:
        raise UserError(f"There are no results in {out}. Name a folder that 'seqlab grade' wrote.")
    if len(assignments) > 1:
        raise UserError(f"{out} mixes results of {' and '.join(sorted(assignments))}. Grade each into its own.")
    if any(student.attempted and not student.code for student in students):
        warnings.append(f"Some results in {out} hold no code. Run 'seqlab grade' again for questions on it.")
    return Sitters(assignments.pop(), students, warnings)


def _attempted(result: Result) -> list[str]:
    return [exercise.name for exercise in result.exercises if exercise.status != "missing"]


def kept_modules(folder: Path, code: dict[str, str], assignment: Assignment) -> dict[str, Source]:
    """Sources by module name. A notebook gets the stubs' prelude, as in grading."""
    handed_in = {path: filename for filename, path in code.items()}
    modules, aliases = {}, {}
    for path in sorted(path for path in (folder / CODE).rglob("*.py") if path.is_file()):
        name = ".".join(path.relative_to(folder / CODE).with_suffix("").parts).removesuffix(".__init__")
        text = text_of(path.read_bytes())
        if filename := handed_in.get(path.relative_to(folder).as_posix()):
            prelude = assignment.prelude if filename.lower().endswith(".ipynb") else ""
            modules[name] = Source(filename, prelude + text)
        elif target := _POINTS_TO.search(text):
            aliases[name] = ast.literal_eval(target[1])
    return modules | {name: modules[target] for name, target in aliases.items() if target in modules}
