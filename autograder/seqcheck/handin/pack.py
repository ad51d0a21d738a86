"""`--pack`: the zip to hand in, what is in it, and what is not."""

import json
import re
import zipfile
from pathlib import Path

from seqcheck.core.errors import Broken
from seqcheck.core.manifest import MANIFEST, Manifest
from seqcheck.source.answers import Cell, cells_of, picture_targets, read_answers
from seqcheck.source.folder import read_given_names, read_work, walk_work
from seqcheck.source.imports import OwnFile, library_names
from seqcheck.source.program import Program, read_cells, text_of
from seqcheck.source.statements import shortfall

HAND_IN = "hand-in.zip"
ANSWERS = "answers.md"
_OF_THE_HANDOUT = re.compile(rf"{MANIFEST}|{HAND_IN}|README\.md|pytest\.ini|requirements[\w-]*\.txt")
_LISTED = 20


def pack(folder: Path, manifest: Manifest, notebook: Path | None) -> list[str]:
    """Write the zip, and return the lines that describe it."""
    work = read_work(folder, manifest, [notebook, folder] if notebook else [folder])
    needed = [*manifest.modules, *manifest.earlier]
    if not work:
        raise Broken(f"There is nothing to hand in: {folder} has none of {', '.join(f'{n}.py' for n in needed)}.")
    paths = {"/".join([*f.folder, Path(f.source.filename).name]): Path(f.source.filename) for f in work.values()}
    on_sheet, in_notebook = _answers(folder / ANSWERS, manifest), _answers(notebook, manifest) if notebook else {}
    if manifest.written and (folder / ANSWERS).is_file() and (on_sheet or not notebook):
        paths[ANSWERS] = folder / ANSWERS
    pictures = {t for text in [*on_sheet.values(), *in_notebook.values()] for t in picture_targets(text)}
    own_files = {path.relative_to(folder).as_posix(): path for path in walk_work(folder)}
    paths |= {name: path for name, path in own_files.items() if {name, f"./{name}"} & pictures}
    _write_zip(folder / HAND_IN, paths)

    advice = {name: f". Copy yours from {assignment}" for name, assignment in manifest.earlier.items()}
    unfinished = [f"{name}.py is missing{advice.get(name, '')}" for name in needed if name not in work]
    unfinished += _unfinished(work, manifest)
    if manifest.written and not notebook and ANSWERS not in paths:
        unfinished.append(f"{ANSWERS} is missing")
    else:
        answered, where = on_sheet | in_notebook, notebook or Path(ANSWERS)
        unfinished += [f"{where.name} has no answer to {q.name}" for q in manifest.written if q.name not in answered]
    lines = _section(f"Wrote {HAND_IN}, which holds:", list(paths))
    lines += _section("Left out:", _left_out(folder, manifest, set(paths), notebook))
    return [*lines, *(_section("Not finished:", unfinished)[:-1] or ["Nothing is missing or a stub."])]


def _section(heading: str, items: list[str]) -> list[str]:
    return [heading, *(f"  {item}" for item in items), ""] if items else []


def _write_zip(target: Path, paths: dict[str, Path]) -> None:
    partial = target.with_name(f".{target.name}.partial")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, path in paths.items():
            archive.write(path, name)
    partial.replace(target)


def _answers(path: Path, manifest: Manifest) -> dict[str, str]:
    """Those of an answer sheet or a notebook, as grading will read them."""
    content = path.read_bytes() if path.is_file() else b""
    text = content.decode(json.detect_encoding(content), "replace")
    return read_answers([Cell(text)] if path.name == ANSWERS else cells_of(read_cells(text)), manifest.written)


def _unfinished(work: dict[str, OwnFile], manifest: Manifest) -> list[str]:
    program = Program({name: file.source for name, file in work.items()})
    present = {name: program.modules[module] for name, module in manifest.homes.items() if module in work}
    problems = {name: shortfall(program.statements(source), name) for name, source in present.items()}
    return [f"{name} {problem}" for name, problem in problems.items() if problem]


def _left_out(folder: Path, manifest: Manifest, packed: set[str], notebook: Path | None) -> list[str]:
    """A line for each of the student's files that is not in the zip, or for a folder of which none is."""
    given = {f"{name}.py" for name in read_given_names(folder, manifest)}
    readme = text_of((folder / "README.md").read_bytes()) if (folder / "README.md").is_file() else ""
    handed_out = {*given, *manifest.test_files, *picture_targets(readme)}
    in_use = {name.partition("/")[0] for name in packed}
    reasons: dict[str, str] = {}
    for path in walk_work(folder):
        name = path.relative_to(folder).as_posix()
        if name in packed or name in handed_out or _OF_THE_HANDOUT.fullmatch(name):
            continue
        top, slash, _ = name.partition("/")
        shown = name if top in in_use or path.suffix == ".ipynb" else top + slash
        if shown not in reasons or path.suffix == ".py":
            reasons[shown] = _why_left_out(name, manifest, notebook)
    code_first = sorted(reasons, key=lambda name: not name.endswith((".py", ".ipynb", "/")))
    lines = [f"{name} is not in it: {reasons[name]}." for name in code_first[:_LISTED]]
    lines += [f"Nor are {len(reasons) - _LISTED:,} more."] if len(reasons) > _LISTED else []
    return lines + ([f"Grading has its own copy of {', '.join(sorted(given))}."] if given else [])


def _why_left_out(name: str, manifest: Manifest, notebook: Path | None) -> str:
    top = name.partition("/")[0].removesuffix(".py")
    if name.endswith(".ipynb"):
        return "if your work is there, add --notebook and its name"
    if name == ANSWERS:
        return "it has no answers"
    if not name.endswith(".py"):
        return "only code and answers with their pictures are packed, and your code can open no other file in grading"
    if notebook and top in manifest.modules:
        return f"{notebook.name} takes its place"
    if top in library_names(manifest):
        return f"'import {top}' means the library of that name, so rename it if your work needs it"
    return "your work does not import it"
