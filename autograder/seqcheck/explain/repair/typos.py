"""Mending a text as a reader would: a colon, a bracket, an indent, a misspelt name or a missing import.

Python's error says where to look, and the names in scope say what may have been meant.
"""

import ast
import builtins
import difflib
import inspect
import keyword
import re
import sys
import traceback
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from types import FrameType

from seqcheck.explain.repair.patch import Typo
from seqcheck.source.blocks import find_blocks, with_unix_lines
from seqcheck.source.loader import Loader
from seqcheck.source.newer_python import in_older_syntax
from seqcheck.source.program import Place, Program, Source
from seqcheck.source.statements import MERGE_MARKER, UNREADABLE

Changes = dict[int, str]  # New texts, by the number of the line.
MERGE = (
    "A merge in git has left its markers here: `<<<<<<<`, `=======` and `>>>>>>>`. Between them stand two versions of "
    "your code. Keep one, and delete the other and the markers."
)
SYNTAX = "Python cannot read this code. Look for a missing colon, bracket, comma or quote, or a misspelt keyword."
INDENT = "A line is not indented as its neighbours need it to be."
SPELLING = "A name is misspelt, or is not the one that you defined."
IMPORT = "A name is used that is never imported."
_TOKEN = re.compile(r"\w+|[=!<>+\-*/&|]+|\S")
_WRONG_KEYWORD = re.compile(r"keyword argument '(\w+)'|'(\w+)' is an invalid")
_MARKS = [":", ")", "]", "}", ",", '"', "'", "(", "["]
_MISTAKEN = {
    **{"=": ["=="], "==": ["="], "=>": [">="], "=<": ["<="], "===": ["=="], "<>": ["!="], "=!": ["!="]},
    **{"&&": [" and "], "||": [" or "], "!": [" not "], "++": [" += 1"], "--": [" -= 1"], ";": [":"], ".": [","]},
    **{mark: [other for other in ")]}" if other != mark] for mark in ")]}"},
}
_ALIASES = {"np": "import numpy as np", "nn": "from torch import nn", "F": "import torch.nn.functional as F"}
_USUAL_HOMES = ["collections", "itertools", "functools", "math", "copy", "typing", "operator", "torch.nn.utils.rnn"]
_USUAL_KEYWORDS = ["axis", "dim", "keepdims", "keepdim", "dtype", "key", "reverse", "default", "start", "batch_first"]
_MOST_SPELLINGS, _LONGEST_LINE, _LONGEST_DEFINITION = 6, 300, 200


def unreadable_lines(loader: Loader, names: Collection[str]) -> list[tuple[Source, int]]:
    """The syntax errors in these definitions, and in any stray lines that follow one of them."""
    found = []
    for problem in (problem for problem in loader.problems if problem.statement.code is None):
        source, line = loader.program.sources[problem.source.filename], problem.statement.line
        owner, _ = _definition_around(source, line)
        if owner in names or any(name in names for name in problem.statement.names if not keyword.iskeyword(name)):
            found.append((source, line))
    return found


def about_line(program: Program, place: Place) -> str:
    """The hint for a line that does not parse."""
    return MERGE if MERGE_MARKER.fullmatch(program.sources[place[0]].lines()[place[1] - 1].rstrip()) else SYNTAX


def syntax_typos(source: Source, line: int) -> Iterator[Typo]:
    """Changes after which the definition there parses, or parses further. The likeliest come first."""
    lines, (owner, span) = source.lines(), _definition_around(source, line)
    own = {number: lines[number - 1] for number in span}
    if markers := [number for number, text in own.items() if MERGE_MARKER.fullmatch(text.rstrip())]:
        for start, end in [(markers[0], markers[len(markers) // 2]), (markers[len(markers) // 2], markers[-1])]:
            dropped = sorted({*markers, *range(start, end)})
            yield Typo(source.filename, tuple((number, "") for number in dropped), markers[0], MERGE, owner)
    elif len(own) <= _LONGEST_DEFINITION and (error := _error_line(own)):
        further = []
        for changes, hint in _rewritings(own, error):
            typo = Typo(source.filename, tuple(changes.items()), min(changes), hint, owner)
            if not (later := _error_line(own | changes)):
                yield typo
            elif later > max(error, *changes) + 1:
                further.append(typo)
        yield from further


def name_typos(error: BaseException, loader: Loader) -> Iterator[Typo]:
    """For an exception about a name, an attribute or a keyword: what may have been meant."""
    own = [
        step for step in traceback.walk_tb(error.__traceback__) if step[0].f_code.co_filename in loader.program.sources
    ]
    if not own:
        return
    frame, line = own[-1]
    source = loader.program.sources[frame.f_code.co_filename]
    owner, span = _definition_around(source, line)
    lines = source.lines()
    words = set(re.findall(r"[^\W\d]\w*", "\n".join(lines[span.start - 1 : span.stop - 1])))

    def respelt(old: str, pattern: str, others: Iterable[str]) -> Iterator[Typo]:
        for new in others:
            changed = [
                (n, text) for n in span if (text := re.sub(pattern.format(old), new, lines[n - 1])) != lines[n - 1]
            ]
            yield Typo(source.filename, tuple(changed), line, SPELLING, owner)

    if type(error) is NameError and (name := error.name):
        if statement := _import_of(name, loader):
            yield Typo(source.filename, ((len(lines) + 1, statement),), line, IMPORT, name)
        variables = [*frame.f_code.co_varnames, *frame.f_locals, *(frame.f_back.f_locals if frame.f_back else ())]
        known = {*words.intersection(variables), *_nearest(name, [*frame.f_globals, *dir(builtins), *keyword.kwlist])}
        on_self = [f"self.{name}"] if hasattr(frame.f_locals.get("self"), name) else []
        yield from respelt(name, r"(?<![\w.]){}\b", on_self + _nearest(name, known, cutoff=0))
    elif isinstance(error, AttributeError) and (name := error.name):
        yield from respelt(name, r"(?<=\.){}\b", _nearest(name, dir(error.obj), cutoff=0.5))
    elif isinstance(error, TypeError) and (named := _WRONG_KEYWORD.search(str(error))):
        name, keywords = named[1] or named[2], _keywords_on(lines[line - 1], frame) + _USUAL_KEYWORDS
        yield from respelt(name, r"\b{}(?= *=[^=])", _nearest(name, keywords, cutoff=0))


def _keywords_on(line: str, frame: FrameType) -> list[str]:
    """The parameters of the functions that a line calls, where they say what those are."""
    found: list[str] = []
    for callee in re.findall(r"(?<![\w.])([^\W\d][\w.]*)\(", line):
        with suppress(Exception):
            found += inspect.signature(eval(callee, frame.f_globals, frame.f_locals)).parameters
    return found


def _nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> list[str]:
    by_letters = {
        other.lower(): other for other in sorted(known, key=str.islower) if other != name and other.isidentifier()
    }
    return [by_letters[near] for near in difflib.get_close_matches(name.lower(), by_letters, _MOST_SPELLINGS, cutoff)]


def _import_of(name: str, loader: Loader) -> str | None:
    if name in _ALIASES or name in loader.libraries:
        return _ALIASES.get(name, f"import {name}")
    for module, source in (loader.program.modules | loader.program.given).items():
        if any(name in s.names and s.kind != "import" for s in loader.program.statements(source)):
            return f"from {module} import {name}"
    homes = [*sorted(loader.libraries.difference(sys.stdlib_module_names)), *_USUAL_HOMES]
    return next((f"from {home} import {name}" for home in homes[::-1] if hasattr(sys.modules.get(home), name)), None)


def _definition_around(source: Source, line: int) -> tuple[str, range]:
    """The last function or class that starts by this line, and its lines up to the next. Stray ones are among them."""
    text = with_unix_lines(source.text)
    starts = [(block.lines.start + 1, block.name or "") for block in find_blocks(text) if block.is_definition]
    start, name = next(((start, name) for start, name in reversed(starts) if start <= line), (1, ""))
    return name, range(start, next((start for start, _ in starts if start > line), text.count("\n") + 2))


def _error_line(lines: Changes) -> int | None:
    """The line of the first syntax error. Only the compiler finds some, such as a stray `return`."""
    first = min(lines)
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(ast.parse(in_older_syntax("\n".join(lines.values()) + "\n")), "", "exec", dont_inherit=True)
    except UNREADABLE as error:
        return min(first + (getattr(error, "lineno", None) or 1) - 1, max(lines))
    return None


def _rewritings(lines: Changes, error: int) -> Iterator[tuple[Changes, str]]:
    """Of the line of the error, and of the line above it, where Python often notices too late."""
    with_code = [number for number, text in lines.items() if text.strip()[:1] not in ("", "#")]
    near = [number for number in reversed(with_code) if number <= error][:2]
    if any("\t" in text for text in lines.values()):
        tabbed = {number: text.expandtabs(4) for number, text in lines.items() if "\t" in text}
        yield tabbed, INDENT
    for number in near:
        code, comment = re.fullmatch(r"""(.*?)(\s*(?:#[^'"]*)?)""", lines[number][:_LONGEST_LINE]).groups()  # type: ignore[union-attr]
        yield from (({number: code + mark + comment}, SYNTAX) for mark in _MARKS[:4])
    for number in near:
        yield from ((changes, INDENT) for changes in _reindented(lines, number, with_code))
    for number in near:
        yield from (({number: text}, SYNTAX) for text in islice(_repunctuated(lines[number]), 10 * _LONGEST_LINE))


def _reindented(lines: Changes, number: int, with_code: list[int]) -> Iterator[Changes]:
    """To each depth that the definition uses, or one step further: the line alone, then with those that follow it."""

    def depth(line: int) -> int:
        return len(lines[line]) - len(lines[line].lstrip())

    own, following = depth(number), with_code[with_code.index(number) :]
    block = following[: next((i for i, line in enumerate(following) if depth(line) < own), len(following))]
    depths = {depth(line) + step for line in with_code for step in (0, 4)} - {0, own}
    for moved in ([number], block):
        for wanted in sorted(depths, key=lambda other: (abs(other - own), other)):
            yield {line: " " * (depth(line) + wanted - own) + lines[line].lstrip() for line in moved}


def _repunctuated(line: str) -> Iterator[str]:
    """The line with one token exchanged, left out or put in."""
    tokens = list(_TOKEN.finditer(line[:_LONGEST_LINE]))
    yield line.replace("else if", "elif").translate(str.maketrans("“”‘’\xa0", "\"\"'' "))
    for token in tokens:
        others = _MISTAKEN.get(token[0], []) + difflib.get_close_matches(token[0].lower(), keyword.kwlist, 2)
        others += [] if token[0].isidentifier() or token[0].isdigit() else [""]
        yield from (line[: token.start()] + other + line[token.end() :] for other in others if other != token[0])
    for mark in _MARKS:
        places = [token.start() for token in tokens] if mark in "([" else [token.end() for token in reversed(tokens)]
        yield from (line[:place] + mark + line[place:] for place in places)
