"""`--pack`: the zip to hand in, and what is in it."""

import re
import zipfile
from pathlib import Path

from seqcheck.core.errors import Broken
from seqcheck.core.manifest import Manifest
from seqcheck.source.folder import read_given_names, read_notebook, read_sources
from seqcheck.source.outline import operands, shortfall
from seqcheck.source.program import Source, text_of
from seqcheck.source.statements import Statement, split_statements

HAND_IN = "hand-in.zip"
ANSWERS = "answers.md"


def pack(folder: Path, manifest: Manifest, notebook: Path | None) -> list[str]:
    """Write the zip, and return the lines that describe it."""
    given = read_given_names(folder, manifest)
    sources = {name: source for name, source in read_sources(folder).items() if name not in given}
    if notebook:
        sources |= dict.fromkeys(manifest.modules, read_notebook(notebook))
    needed = [*manifest.modules, *manifest.earlier]
    modules = _with_helpers(needed, sources)
    paths = list(dict.fromkeys(Path(sources[name].filename) for name in modules))
    if not paths:
        raise Broken(f"There is nothing to hand in: {folder} has none of {', '.join(f'{n}.py' for n in needed)}.")
    warnings = [f"{name}.py is missing" for name in needed if name not in modules]
    for exercise in manifest.exercises:
        if exercise.module in modules and (problem := shortfall(modules[exercise.module], exercise.name)):
            warnings.append(f"{exercise.name} {problem}")
    if manifest.written and (folder / ANSWERS).is_file():
        answered = _answered(text_of((folder / ANSWERS).read_bytes()), manifest)
        if not notebook:
            warnings += [f"{ANSWERS} has no answer to {q.name}" for q in manifest.written if q.name not in answered]
        paths += [folder / ANSWERS] if answered or not notebook else []
    elif manifest.written and not notebook:
        warnings.append(f"{ANSWERS} is missing")
    partial = folder / f".{HAND_IN}.partial"
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in paths:
            archive.write(path, path.name)
    partial.replace(folder / HAND_IN)
    lines = [f"Wrote {HAND_IN}, which holds:", *(f"  {path.name}" for path in paths), ""]
    lines += ["Not finished:", *(f"  {text}" for text in warnings)] if warnings else ["Nothing is missing or a stub."]
    if not notebook and (notebooks := sorted(folder.glob("*.ipynb"))):
        lines += ["", f"{notebooks[0].name} is not in it. If your work is there, add --notebook and its name."]
    return lines


def _with_helpers(names: list[str], sources: dict[str, Source]) -> dict[str, list[Statement]]:
    """These modules, and the student's own files that they import, directly or not."""
    found: dict[str, list[Statement]] = {}
    waiting = list(names)
    for name in waiting:
        if name in sources and name not in found:
            found[name] = split_statements(sources[name].text, sources[name].filename)
            imported = operands(found[name], "IMPORT_NAME")
            waiting += sorted(imported | (operands(found[name], "IMPORT_FROM") if "" in imported else set()))
    return found


def _answered(sheet: str, manifest: Manifest) -> set[str]:
    """The questions with more under their heading than the quoted prompt."""
    names, answered, current = {question.name.lower(): question.name for question in manifest.written}, set(), None
    for line in sheet.splitlines():
        if (heading := re.fullmatch(r"\s*#+\s*(\S+)\s*", line)) and heading[1].lower() in names:
            current = names[heading[1].lower()]
        elif current and line.strip() and not line.lstrip().startswith(">"):
            answered.add(current)
    return answered
