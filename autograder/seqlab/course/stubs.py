"""The files that a student fills in, made from the reference modules and the manifest."""

import ast
import difflib
import functools
import hashlib
import io
import re
import tokenize
from pathlib import Path

from seqcheck.core.manifest import Manifest
from seqcheck.source.blocks import find_definitions
from seqcheck.source.statements import Definition
from seqlab.core.errors import UserError
from seqlab.core.files import read_text

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
# The first line of a generated file in `assignments/`. Its digest tells an edited file from an outdated one.
_STAMP = re.compile(r"(?:#|<!--) Generated from .* \[(?P<digest>[0-9a-f]{8})\](?: -->)?\n")


@functools.lru_cache(64)
def solution_blocks(text: str, path: Path = Path()) -> list[tuple[int, int]]:
    """The line numbers of each pair of markers. Anything doubtful is an error, since it would release an answer."""
    try:
        ast.parse(text)
    except SyntaxError as error:
        raise UserError(f"{path}:{error.lineno}: {error.msg}") from None
    blocks, begin = [], None
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type != tokenize.COMMENT:
            continue
        line, marker = token.start[0], token.line.strip()
        if marker == BEGIN and begin is None:
            begin = line
        elif marker == END and begin is not None:
            blocks.append((begin, line))
            begin = None
        elif marker == BEGIN:
            raise UserError(f"{path}:{line}: '{BEGIN}' again, but the one on line {begin} has no '{END}'.")
        elif marker == END:
            raise UserError(f"{path}:{line}: '{END}' has no '{BEGIN}' before it.")
        elif _resembles_marker(token.string):
            raise UserError(
                f"{path}:{line}: '{token.string}' looks like a marker. Write '{BEGIN}' or '{END}' on a line of its own."
            )
    if begin is not None:
        raise UserError(f"{path}:{begin}: '{BEGIN}' has no '{END}' after it.")
    return blocks


def _resembles_marker(comment: str) -> bool:
    letters = re.sub("[^A-Z]", "", comment.upper())
    spellings = ["BEGINSOLUTION", "ENDSOLUTION", "STARTSOLUTION", "SOLUTIONBEGIN", "SOLUTIONEND", "BEGINHIDDENTESTS"]
    return comment.startswith("###") or bool(difflib.get_close_matches(letters, spellings, cutoff=0.8))


def read_reference(path: Path, exercises: list[str]) -> str:
    """The text of a reference module, once it is known that its stub parses and holds none of these answers."""
    text = read_text(path)
    answered = {owner_of(text, begin) for begin, _ in solution_blocks(text, path)}
    for name in exercises:
        if name not in definitions(text):
            raise UserError(f"{path}: the manifest has an exercise '{name}', but this module does not define it.")
        if name not in answered:
            line = definitions(text)[name].start + 1
            raise UserError(f"{path}:{line}: '{name}' has no '{BEGIN}', so its answer would be released.")
    solution_blocks(make_stub(text), path.with_name(f"{path.name} (without its solutions)"))
    return text


def make_stub(text: str) -> str:
    """A reference module without what lies between its markers."""
    lines = lines_of(text)
    for begin, end in reversed(solution_blocks(text)):
        indent = lines[begin - 1].partition("#")[0]
        lines[begin - 1 : end] = [f"{indent}raise NotImplementedError\n"] if indent else []
    return tidy("".join(lines))


def lines_of(text: str) -> list[str]:
    """As Python counts them, with their ends. `splitlines` would also cut at a form feed or a Unicode separator."""
    return io.StringIO(text).readlines()


def tidy(text: str) -> str:
    """Close the gaps that removed code has left."""
    return re.sub(r"\n{4,}", "\n\n\n", text).rstrip().lstrip("\n") + "\n"


@functools.lru_cache(64)
def definitions(text: str) -> dict[str, slice]:
    """The lines, counted from 0, of each top-level function and class, with decorators and a closing marker."""
    return {name: block.lines for name, block in find_definitions(text).items()}


def owner_of(text: str, line: int) -> str:
    """The definition that holds a line, counted from 1. It is "" at the top level."""
    return next((name for name, span in definitions(text).items() if span.start < line <= span.stop), "")


def definition(text: str, name: str) -> str:
    return "".join(lines_of(text)[definitions(text)[name]])


def with_definition(text: str, name: str, new: str) -> str:
    """The module with one definition exchanged."""
    lines = lines_of(text)
    lines[definitions(text)[name]] = [new.strip("\n") + "\n"]
    return "".join(lines)


def prelude_of(stubs: list[str], manifest: Manifest) -> str:
    """The statements of the stubs other than exercises, docstrings and imports of one another."""
    exercises = {exercise.name for exercise in manifest.exercises}
    kept = []
    for node in (node for stub in stubs for node in ast.parse(stub).body):
        is_exercise = isinstance(node, Definition) and node.name in exercises
        is_own_import = isinstance(node, ast.ImportFrom) and node.module in manifest.modules
        if not (is_exercise or is_own_import or isinstance(node, ast.Expr)):
            kept.append(f"{ast.unparse(node)}\n")
    return "".join(dict.fromkeys(kept))


def answer_sheet(manifest: Manifest) -> str:
    """`answers.md`: each question, quoted under a heading with its name."""
    parts = ["# Written answers\n\nWrite each answer below its question, and keep the headings. Staff mark these.\n"]
    for question in manifest.written:
        quoted = "\n".join(f"> {line}".rstrip() for line in question.prompt.strip().splitlines())
        parts.append(f"## {question.name}\n\n{quoted}\n>\n> ({question.points:g} points)\n")
    return "\n".join(parts)


def stamped(text: str, path: Path, source: str) -> str:
    """What the file at `path` should hold. One that is right but for the lack of a stamp may stay so."""
    if path.exists() and read_text(path) == text:
        return text
    words = f"Generated from {source}. Make changes there. [{_digest(text)}]"
    return f"# {words}\n{text}" if path.suffix == ".py" else f"<!-- {words} -->\n{text}"


def edits_in(path: Path, generated: str) -> list[str]:
    """What somebody has changed in a generated file, as a diff. Its stamp shows if it is merely outdated."""
    found = read_text(path) if path.exists() else generated
    stamp, found, generated = _STAMP.search(found), _STAMP.sub("", found, count=1), _STAMP.sub("", generated, count=1)
    if stamp and stamp["digest"] == _digest(found):
        return []
    diff = difflib.unified_diff(generated.rstrip().splitlines(), found.rstrip().splitlines(), n=0, lineterm="")
    return [line for line in diff if line[0] != "@"][2:]


def _digest(text: str) -> str:
    return hashlib.sha256(text.rstrip().encode()).hexdigest()[:8]
