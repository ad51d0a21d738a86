"""The catalogue of wrong solutions, and the correct ones in other styles."""

from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import BaseModel

from seqcheck.core.manifest import package_names
from seqcheck.source.blocks import find_definitions
from seqcheck.source.folder import read_sources
from seqcheck.source.imports import find_imports, top_of
from seqcheck.source.program import Source
from seqlab.core.errors import UserError
from seqlab.core.files import read_toml
from seqlab.course.folder import Assignment
from seqlab.course.stubs import definition, with_definition

# Right but for rare inputs; the right algorithm with a small error; a wrong one; one that is too slow; no attempt.
Kind = Literal["edge", "slip", "idea", "exponential", "shortcut"]
KINDS = get_args(Kind)
_SLOW_TO_IMPORT = {"jax", "tensorflow", "torch"}


class _Catalogued(BaseModel, extra="forbid"):
    id: str
    exercise: str
    hint: str = ""
    edits: list[tuple[str, str]] = []
    code: str = ""
    diagnosed: bool = True
    kind: Kind | None = None


class _Catalogue(BaseModel, extra="forbid"):
    mistakes: list[_Catalogued]


@dataclass(frozen=True)
class Mistake:
    id: str
    exercise: str
    hint: str
    diagnosed: bool
    module: str
    text: str  # The whole reference module, with this one mistake in it.
    kind: Kind | None = None

    @property
    def in_the_key(self) -> tuple[str, str, bool]:
        """What an answer key says of it, as the first fields of a `KnownMistake`."""
        return self.id, self.hint * self.diagnosed, self.kind == "idea"


def read_mistakes(assignment: Assignment) -> list[Mistake]:
    mistakes = []
    hints: dict[tuple[str, str], str] = {}
    modules = {exercise.name: exercise.module for exercise in assignment.manifest.exercises}
    for path in sorted(assignment.secret.glob("mistakes/*.toml")):
        for entry in read_toml(path, _Catalogue).mistakes:
            where = f"{path}: mistake '{entry.id}'"
            if entry.exercise not in [*modules, *assignment.manifest.skipped]:
                raise UserError(f"{where} is for '{entry.exercise}', which is not an exercise.")
            if bool(entry.edits) == bool(entry.code):
                raise UserError(f"{where} needs either `edits` or `code`.")
            hint = (
                " ".join(entry.hint.split()) or hints.get((entry.id, entry.exercise)) or hints.get((entry.id, ""), "")
            )
            if entry.diagnosed and not hint:
                raise UserError(f"{where} needs a hint.")
            hints[entry.id, entry.exercise] = hints[entry.id, ""] = hint
            if entry.exercise not in modules:  # A later entry may still share its hint.
                continue
            module = modules[entry.exercise]
            code = entry.code or definition(assignment.reference[module], entry.exercise)
            for old, new in entry.edits:
                if code.count(old) != 1:
                    raise UserError(f"{where}: {old!r} occurs {code.count(old)} times in {entry.exercise}, not once.")
                code = code.replace(old, new)
            text = with_definition(assignment.reference[module], entry.exercise, code)
            mistakes.append(Mistake(entry.id, entry.exercise, hint, entry.diagnosed, module, text, entry.kind))
    return mistakes


def read_alternatives(assignment: Assignment) -> dict[str, dict[str, str]]:
    """For each style, the text of the modules that it has."""
    folders = [folder for folder in sorted(assignment.secret.glob("alternatives/*")) if folder.is_dir()]
    return {folder.name: {name: s.text for name, s in read_sources(folder).items()} for folder in folders}


def right_solutions(assignment: Assignment) -> dict[str, list[Source]]:
    """For each exercise, its reference module and then each style's, laid over that for whatever the style leaves out.

    A style that would have each fresh worker import a slow library is not among them.
    """
    manifest = assignment.manifest
    slow = _SLOW_TO_IMPORT.difference(package_names(manifest.requires))
    found = {name: [Source(f"{home}.py", assignment.reference[home])] for name, home in manifest.homes.items()}
    for style in read_alternatives(assignment).values():
        if slow.isdisjoint(top_of(each.module) for each in find_imports("\n".join(style.values()))):
            for module, text in style.items():
                for name in (name for name in find_definitions(text) if manifest.homes.get(name) == module):
                    found[name].append(Source(f"{module}.py", f"{assignment.reference[module]}\n{text}"))
    return found
