"""Code that was written for a newer Python than the one that grades it.

Most new syntax can be said in the old, and `in_older_syntax` does that. `add_newer_functions` supplies the likeliest
new functions. `newer_features` finds what is left, for a warning to the student and a review by staff.
"""

import ast
import itertools
import math
import re
import typing
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from seqcheck.source.blocks import bare_code, with_unix_lines

OLDEST = (3, 11)  # That grading may use.
_LIBRARY = {
    (3, 12): "typing.TypeAliasType random.binomialvariate",
    (3, 13): "math.fma copy.replace typing.TypeIs typing.ReadOnly typing.NoDefault warnings.deprecated statistics.kde",
    (3, 14): "heapq.heapify_max heapq.heappush_max heapq.heappop_max heapq.heappushpop_max heapq.heapreplace_max "
    "functools.Placeholder operator.is_none operator.is_not_none",
}
_LANGUAGE = {
    "a class with type parameters": ((3, 12), r"^class \w++\["),  # It is read, but takes no subscript.
    "a t-string": ((3, 14), r"""\b(t|rt|tr)["']"""),
    "map with strict=": ((3, 14), r"\bmap\((?:[^()\n]|\([^()\n]{0,80}\)){0,200}strict *="),
    "unpacking in a comprehension": ((3, 15), r"[\[{] *\*\*?[\w.]++ +for\b"),
    "a lazy import": ((3, 15), r"^lazy +(import|from) "),
}
_MOST_MISREADS = 50  # Of f-strings that never end. Each is read to its limit.
_LONGEST_STRING = 10_000

_TOKEN = re.compile(r"""(?P<prefix>\b[A-Za-z]{1,2})?(?P<quote>'''|\"\"\"|['"])|#[^\n]*+|!=|[()\[\]{}!:]""")
_GAP = re.compile(r"(?:[ \t]|\\\n)*+")
_GAP_IN_BRACKETS = re.compile(r"(?:\s|\\\n|#[^\n]*+)*+")
_TYPE_PARAMETERS = r"\[(?:[^\[\]\n]|\[(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+\])*+\]"
_GENERIC = re.compile(rf"(?m)^[ \t]*+(?:async +)?(?:def|class) +\w++ *({_TYPE_PARAMETERS})")
_ALIAS = re.compile(rf"(?m)^[ \t]*+(type +(\w++) *(?:{_TYPE_PARAMETERS})? *=)")
_SEVERAL_EXCEPTIONS = re.compile(r"(?m)^[ \t]*+except\*? ++([\w.]++(?: *+, *+[\w.]++)++) *:")


class Feature(NamedTuple):
    line: int
    name: str
    version: tuple[int, int]  # The first that has it.

    def __str__(self) -> str:
        return f"{self.name} is new in Python {self.version[0]}.{self.version[1]}"


def newer_features(text: str, version: tuple[int, int]) -> list[Feature]:
    """The first use of each thing that this version of Python lacks, and that no rewriting makes up for."""
    patterns = dict(_LANGUAGE)
    for since, names in _LIBRARY.items():
        for name in names.split():
            module, member = name.split(".")
            patterns[name] = since, rf"\b{module}\.{member}\b|\bfrom {module} import [^\n]{{0,200}}\b{member}\b"
    text = with_unix_lines(text)
    code = bare_code(text)
    uses = (
        (name, since, re.search(pattern, code, re.MULTILINE))
        for name, (since, pattern) in patterns.items()
        if since > version
    )
    return sorted(Feature(text.count("\n", 0, use.end()) + 1, name, since) for name, since, use in uses if use)


def add_newer_functions() -> None:
    """Where this Python lacks them."""
    vars(itertools).setdefault("batched", _batched)
    vars(math).setdefault("sumprod", lambda p, q: sum(a * b for a, b in zip(p, q, strict=True)))
    vars(typing).setdefault("override", lambda method: method)


def _batched(iterable: Iterable[Any], n: int, *, strict: bool = False) -> Iterator[tuple[Any, ...]]:
    if n < 1:
        raise ValueError("n must be at least one")
    items = iter(iterable)
    while batch := tuple(itertools.islice(items, n)):
        if strict and len(batch) < n:
            raise ValueError("batched(): incomplete batch")
        yield batch


def in_older_syntax(text: str) -> str:
    """The same program for Python 3.11, on the same lines. What is no newer syntax stays as it is.

    It rewrites f-strings that hold their own quotes, a backslash or a line end, type parameters, `type` statements
    and `except A, B:`. Annotations are never evaluated, so a type parameter needs no value.
    """
    text = _Strings(text).rewritten()
    code = bare_code(text)
    edits = [(*match.span(1), "") for match in _GENERIC.finditer(code)]
    edits += [(*match.span(1), f"{match[2]} = lambda:") for match in _ALIAS.finditer(code)]
    edits += [(*match.span(1), f"({match[1]})") for match in _SEVERAL_EXCEPTIONS.finditer(code)]
    parts, done = [], 0
    for start, end, new in sorted(edits):
        parts += [text[done:start], new, " \\\n" * text.count("\n", start, end)]
        done = end
    return "".join([*parts, text[done:]])


class _Unclosed(Exception):
    """A string or a field does not end, so this is a mistake in any Python."""


class _Strings:
    """Reads code as Python 3.12 does, and writes each f-string that this Python cannot read as a call of `format`."""

    def __init__(self, text: str) -> None:
        self.text, self.at, self.limit = text, 0, len(text)
        self.last_line_end = -1  # Of a field that spans lines in single quotes: `bare_code` misreads it on any Python.

    def rewritten(self) -> str:
        return self._code(in_field=False)

    def _code(self, in_field: bool) -> str:
        """To the end of the text, or of the expression in a field."""
        parts, depth, misreads = [], 0, 0
        while misreads < _MOST_MISREADS and (token := _TOKEN.search(self.text, self.at, self.limit)):
            parts.append(self.text[self.at : token.start()])
            self.at = token.start()
            if in_field and not depth and token[0] in ("}", "!", ":"):
                return "".join(parts)
            if token["quote"]:
                try:
                    parts.append(self._adjacent_strings(token, _GAP_IN_BRACKETS if depth or in_field else _GAP))
                    continue
                except (_Unclosed, RecursionError):
                    if in_field:
                        raise
                    misreads, self.limit = misreads + 1, len(self.text)
                    line_end = self.text.find("\n", token.start())
                    self.at = len(self.text) if line_end < 0 else line_end
                    parts.append(self.text[token.start() : self.at])
                    continue
            depth = max(0, depth + (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}")))
            parts.append(token[0])
            self.at = token.end()
        if in_field:
            raise _Unclosed
        return "".join([*parts, self.text[self.at :]])

    def _adjacent_strings(self, first: re.Match[str], gap: re.Pattern[str]) -> str:
        """Python joins them, so where one becomes a call they are added up."""
        parts = [self._string(first)]
        while (space := gap.match(self.text, self.at)) and (token := _TOKEN.match(self.text, space.end())):
            if not token["quote"]:
                break
            parts.append(f" + {space[0]}{self._string(token)}")
        typed = self.text[first.start() : self.at]
        added_up = f"({''.join(parts)})"
        is_new = self.last_line_end > first.start() or (".format(" in added_up and not _parses(typed))
        return added_up if is_new else typed

    def _string(self, opening: re.Match[str]) -> str:
        prefix, quote, outer_limit = (opening["prefix"] or "").lower(), opening["quote"], self.limit
        self.at = opening.end()
        if prefix not in ("f", "fr", "rf"):
            return opening[0] + "".join(self._literal(quote, None))
        self.limit, arguments = min(outer_limit, self.at + _LONGEST_STRING), list[str]()
        template = "".join(self._literal(quote, arguments, raw="r" in prefix))
        self.limit = outer_limit
        if len(quote) == 1 and any("\n" in argument for argument in arguments):
            self.last_line_end = self.at
        return f"{prefix.replace('f', '')}{quote}{template}.format({', '.join(arguments)})"

    def _literal(self, end: str, arguments: list[str] | None, raw: bool = False) -> Iterator[str]:
        """The text up to `end` and with it, with `{}` for each field. A string with no `arguments` has no fields."""
        named = "" if raw else r"\\N\{[^{}]*+\}|"
        braces = r"\{|" if end == "}" else r"\{\{?|"
        stops = re.compile(rf"{named}\\[^{{}}]|{braces * (arguments is not None)}{re.escape(end)}|\n")
        while stop := stops.search(self.text, self.at, self.limit):
            yield self.text[self.at : stop.start()]
            self.at = stop.end()
            if stop[0] == "\n" and len(end) == 1:
                break
            yield self._field(arguments) if stop[0] == "{" and arguments is not None else stop[0]
            if stop[0] == end:
                return
        raise _Unclosed

    def _field(self, arguments: list[str]) -> str:
        start = self.at
        expression = self._code(in_field=True)
        label, conversion = "", ""
        if expression.rstrip().endswith("="):  # As in `{total=}`, which shows its own text too.
            arguments.append(repr(self.text[start : self.at]))
            label, expression = "{}", "".join(expression.rpartition("=")[::2])
        if not expression.strip():
            raise _Unclosed
        arguments.append(f"({expression})")
        if self.text[self.at] == "!":
            conversion, self.at = self.text[self.at : self.at + 2], self.at + 2
        ending, self.at = self.text[self.at : self.at + 1], self.at + 1
        if ending not in (":", "}"):
            raise _Unclosed
        if ending == ":":
            return f"{label}{{{conversion}:{''.join(self._literal('}', arguments))}"
        return f"{label}{{{conversion or '!r' * bool(label)}}}"


def _parses(strings: str) -> bool:
    try:
        ast.parse(f"({strings})")
    except (SyntaxError, ValueError, MemoryError):
        return False
    return True
