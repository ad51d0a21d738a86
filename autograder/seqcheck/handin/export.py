"""`--export`: a notebook's code as the assignment's modules."""

import ast
import itertools
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from seqcheck.core.errors import Broken
from seqcheck.core.manifest import Manifest
from seqcheck.source.blocks import CELL, find_blocks
from seqcheck.source.dataflow import targets_of
from seqcheck.source.folder import read_sources
from seqcheck.source.program import Source
from seqcheck.source.statements import (
    UNREADABLE,
    Definition,
    globals_used,
    one_import_each,
    parse_statements,
    shortfall,
    split_statements,
    statement_of,
)


@dataclass(eq=False)
class Piece:
    """A top-level statement of the notebook."""

    text: str
    kind: str
    defines: set[str]
    changes: set[str]  # As `TABLE[key] = 1` and `TABLE.update(more)` change TABLE.
    uses: set[str]


def export(folder: Path, manifest: Manifest, notebook: Source) -> list[str]:
    """Write the modules, and return the lines that say what was done. Whatever is replaced is kept as a copy."""
    text, lines = _readable_cells(notebook)
    statements = split_statements(text, notebook.filename)
    homes = manifest.homes
    if all(shortfall(statements, name) in ("is not defined", "is still a stub") for name in homes):
        raise Broken("\n".join([*lines, f"Nothing was written: {notebook.filename} answers none of these exercises."]))
    pieces, sources = list(_pieces(text)), read_sources(folder)
    for module in manifest.modules:
        path, exercises = folder / f"{module}.py", [name for name in homes if homes[name] == module]
        old = split_statements(sources[module].text, path.name) if module in sources else []
        if ahead := [name for name in exercises if shortfall(statements, name) and not shortfall(old, name)]:
            lines.append(f"{path.name}: left as it is, since it has work that the notebook lacks: {', '.join(ahead)}.")
            continue
        # A stub also names what other modules may import from it, such as a function that was given.
        wanted = {*exercises, *(name for statement in old for name in statement.names)}
        wanted |= set() if old else _beside(pieces, module, homes)
        new = f'"""Exported from a notebook."""\n\n{_module(pieces, wanted, module, manifest)}\n'
        if module in sources and sources[module].text.splitlines() == new.splitlines():
            lines.append(f"{path.name}: up to date.")
            continue
        kept = ""
        if path.exists():
            copies = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
            kept = f" The old one is now {path.rename(next(copy for copy in copies if not copy.exists())).name}."
        path.write_text(new, "utf-8")
        lines.append(f"{path.name}: written.{kept}")
        lines += [f"  {name} {problem}" for name in exercises if (problem := shortfall(statements, name))]
    return lines


def _readable_cells(notebook: Source) -> tuple[str, list[str]]:
    """The code of the cells that parse, and a remark on each that does not."""
    good, remarks = [], []
    for cell in re.split(rf"(?m)^(?={CELL}\d+$)", notebook.text):
        title, _, code = cell.partition("\n")
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(code)
            good.append(code + "\n")
        except UNREADABLE as error:
            remarks.append(f"Cell {title.split()[-1]} was left out: {getattr(error, 'msg', error)}.")
    return "".join(good), remarks


def _pieces(text: str) -> Iterator[Piece]:
    lines = text.split("\n")
    blocks = {line: block for block in find_blocks(text) for line in range(block.lines.start, block.lines.stop)}
    for node in (part for top in parse_statements(text) if isinstance(top, ast.stmt) for part in one_import_each(top)):
        statement = statement_of(node, "")
        is_for_a_script = isinstance(node, ast.If) and "__name__" in lines[node.lineno - 1]
        if is_for_a_script or not statement.code:
            continue
        defines = statement.binds() | {"*"}.intersection(statement.names)
        uses = globals_used([statement]) | _in_annotations(node)
        if isinstance(node, ast.Import | ast.ImportFrom):
            kind = "future" if getattr(node, "module", None) == "__future__" else "import"
            yield Piece(ast.unparse(node), kind, defines, set(), uses)
        elif isinstance(node, Definition):
            yield Piece(blocks[node.lineno - 1].text, "definition", defines, set(), uses)
        else:
            yield Piece(_segment(lines, node), "other", defines, _changed_by(node), uses)


def _in_annotations(statement: ast.stmt) -> set[str]:
    """Grading never evaluates these names, but Python does when it imports the module."""
    annotations = (getattr(node, part, None) for node in ast.walk(statement) for part in ("annotation", "returns"))
    return {node.id for tree in annotations if tree for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _segment(lines: list[str], node: ast.stmt) -> str:
    """As `ast.get_source_segment`, which reads the whole text for each statement. Columns count bytes."""
    own = [line.encode() for line in lines[node.lineno - 1 : node.end_lineno]]
    own[-1] = own[-1][: node.end_col_offset]
    return b"\n".join(own)[node.col_offset :].decode()


def _changed_by(statement: ast.stmt) -> set[str]:
    """The variables that it stores into, or calls a method of."""
    found = set()
    for target in (t for node in ast.walk(statement) if isinstance(node, ast.stmt) for t in targets_of(node)):
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            found.add(target.id)
    return found


def _beside(pieces: list[Piece], module: str, homes: dict[str, str]) -> set[str]:
    """The other functions, classes and constants that stand just before this module's exercises."""
    found, following = set(), None
    for piece in reversed(pieces):
        for name in piece.defines:
            if name in homes:
                following = homes[name]
            elif following == module and (piece.kind == "definition" or (name.isupper() and not piece.uses)):
                found.add(name)
    return found


def _module(pieces: list[Piece], wanted: set[str], module: str, manifest: Manifest) -> str:
    """The wanted names with all that they use. Exercises of the modules before this one are imported."""
    before = manifest.modules[: manifest.modules.index(module)]
    elsewhere = {exercise.name: exercise.module for exercise in manifest.exercises if exercise.module in before}
    libraries = {name for piece in pieces if piece.kind == "import" for name in piece.defines}
    latest = {name: piece for piece in pieces if piece.kind == "definition" for name in piece.defines}
    pieces = [p for p in pieces if p.kind != "definition" or any(latest[name] is p for name in p.defines)]
    kept = {piece for piece in pieces if piece.kind == "future" or "*" in piece.defines}
    while new := {p for p in pieces if (p.defines | p.changes - libraries) & wanted - elsewhere.keys()} - kept:
        kept |= new
        wanted = wanted.union(*(piece.uses for piece in new))
    ordered = [piece for piece in pieces if piece in kept]
    imports = [piece.text for kind in ("future", "import") for piece in ordered if piece.kind == kind]
    imports += [f"from {home} import {name}" for name, home in elsewhere.items() if name in wanted]
    body = [piece.text for piece in ordered if piece.kind in ("definition", "other")]
    return "\n\n\n".join(filter(None, ["\n".join(dict.fromkeys(imports)), *body]))
