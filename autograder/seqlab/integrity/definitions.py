"""Finding the code of each exercise in a hand-in, in bounded time and without running it."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from seqcheck.source.blocks import find_blocks
from seqcheck.source.newer_python import in_older_syntax
from seqcheck.source.statements import UNREADABLE

_ALL_CHARACTERS = 200_000  # How much of a hand-in is parsed: several times the longest honest one.
_STATEMENT_CHARACTERS = 50_000  # A longer one is cut.
_MENDS = 4
_MAY_HOLD_NAMES = re.compile(r"(import|from|if|try|with)\b")
_STRING_OR_COMMENT = re.compile(
    r"""("{3}(?:[^\\]|\\.)*?(?:"{3}|\\?\Z)|'{3}(?:[^\\]|\\.)*?(?:'{3}|\\?\Z)"""
    r"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)|#([^\n]*)""",
    re.DOTALL,
)


@dataclass(frozen=True)
class Definition:
    """A top-level function, class or assignment."""

    file: str
    node: ast.stmt

    @property
    def lines(self) -> range:
        return range(self.node.lineno, (self.node.end_lineno or self.node.lineno) + 1)

    @property
    def lines_of_code(self) -> list[int]:
        """Without the docstring, which is mostly the assignment's."""
        match getattr(self.node, "body", []):
            case [ast.Expr(value=ast.Constant(value=str()), lineno=first, end_lineno=int(last)), *_]:
                return [line for line in self.lines if not first <= line <= last or line == self.node.lineno]
        return list(self.lines)


@dataclass
class Outline:
    definitions: dict[str, list[Definition]] = field(default_factory=lambda: defaultdict(list))
    imported: dict[str, str] = field(default_factory=dict)  # The real name behind each imported one.
    whole: bool = True  # False if some of the text could not be read.


def outline_of(files: Mapping[str, str], exercises: Collection[str]) -> Outline:
    outline, room = Outline(), _ALL_CHARACTERS
    blocks = [(file, block) for file, text in files.items() for block in find_blocks(in_older_syntax(text))]
    blocks = [(file, block) for file, block in blocks if block.name or _MAY_HOLD_NAMES.match(block.code)]
    # The exercises come first, so that padding cannot use up the room before them.
    for file, block in sorted(blocks, key=lambda pair: pair[1].name not in exercises):
        size = _code_size(block.text)
        room -= min(size, _STATEMENT_CHARACTERS) + 20  # So that a great many tiny ones end too.
        if room < 0:
            outline.whole = False
            break
        tree = _parse(block.text) if size <= _STATEMENT_CHARACTERS else None
        if not isinstance(tree, ast.Module):
            outline.whole, tree = False, _mended(block.text[:_STATEMENT_CHARACTERS].replace("\0", " "))
        if tree:
            _note(outline, file, ast.increment_lineno(tree, block.lines.start))
    return outline


def code_of(outline: Outline, exercises: Collection[str]) -> dict[str, list[Definition]]:
    """Each exercise's definitions, with those of the helpers that it is the first to use."""
    found, taken = {}, set(exercises)
    for exercise in exercises:
        reached = found[exercise] = list(outline.definitions.get(exercise, []))
        for definition in reached:  # It grows on the way.
            for name in _names_used(definition.node):
                if name not in taken and name in outline.definitions:
                    taken.add(name)
                    reached += outline.definitions[name]
    return found


def comments_of(text: str) -> Iterator[tuple[int, str]]:
    """Each comment with its line number. Unlike `tokenize`, this reads any text to its end."""
    line, position = 1, 0
    for match in _STRING_OR_COMMENT.finditer(text):
        if match[2] is not None:
            line, position = line + text.count("\n", position, match.start()), match.start()
            yield line, match[2]


def without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(r"\1", text)


def _code_size(text: str) -> int:
    """Without comments and plain strings, which take no time to read. A released notebook holds a very long one."""
    return len(_STRING_OR_COMMENT.sub(lambda match: match[0] if "{" in (match[1] or "") else "", text))


def _parse(text: str) -> ast.Module | int:
    """The tree, or the number of the line that stands in the way."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except UNREADABLE as error:
        lengths = [len(line) for line in text.split("\n")]
        return min(getattr(error, "lineno", None) or lengths.index(max(lengths)) + 1, len(lengths))


def _mended(piece: str) -> ast.Module | None:
    """A definition without its few lines that do not parse, or else as much as comes before them."""
    lines = piece.split("\n")
    for attempt in range(2 * _MENDS):
        outcome = _parse("\n".join(lines))
        if isinstance(outcome, ast.Module):
            return outcome
        index = outcome - 1
        indent = _indent(lines[index])
        following = next((line for line in lines[index + 1 :] if line.strip()), "")
        if index == 0:
            lines[0] = re.sub(r"^(?:def|class) +(\w+).*", r"def \1():", lines[0])
        elif indent and attempt < _MENDS:
            lines[index] = indent + ("if _:" if len(_indent(following)) > len(indent) else "pass")
        else:
            del lines[index:]
    return None


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _note(outline: Outline, file: str, tree: ast.Module) -> None:
    statements: list[ast.AST] = list(tree.body)
    for node in statements:  # It grows by what stands under an `if` or a `try`.
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                outline.definitions[name].append(Definition(file, node))
            case ast.Assign(targets=[ast.Name(id=name), *_]) | ast.AnnAssign(target=ast.Name(id=name)):
                outline.definitions[name].append(Definition(file, node))
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                for alias in aliases:
                    outline.imported[alias.asname or alias.name] = alias.name
                    if alias.asname and isinstance(node, ast.ImportFrom):
                        outline.definitions[alias.asname].append(Definition(file, node))
            case ast.If() | ast.Try() | ast.With() | ast.ExceptHandler():
                statements += ast.iter_child_nodes(node)


def _names_used(definition: ast.stmt) -> list[str]:
    """Those that may stand for something at the top level of a module."""
    used, bound = [], set()
    for node in ast.walk(definition):
        if isinstance(node, ast.Name):
            used.append(node.id) if isinstance(node.ctx, ast.Load) else bound.add(node.id)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, ast.Attribute):
            used.append(node.attr)
        elif isinstance(node, ast.alias):
            used.append(node.name)
    return [name for name in used if name not in bound]
