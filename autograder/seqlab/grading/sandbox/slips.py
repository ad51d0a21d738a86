"""Changes of one token in a student's function. They are made in the text, so that the line still looks like theirs."""

import ast
import io
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass

from seqcheck.explain.repair.workbench import Function
from seqlab.grading.sandbox.listing import lines_of

# Only those whose effect follows from the code's own logic, with no knowledge of Python's corners.
_PAIRS = "+ -, += -=, * /, < <=, > >=, < >, == !=, and or, break continue, 0 1, 1 2, max min, amax amin, argmax argmin"
_EXCHANGES = [pair.split()[::way] for pair in [*_PAIRS.split(", "), "any all"] for way in (1, -1)]


@dataclass(frozen=True)
class Slip:
    function: Function
    line: int
    text: str  # The whole of the changed line.

    def made(self) -> Function:
        """Raises SyntaxError if the line no longer parses."""
        source, top = self.function.source, self.function.top
        lines = _own_lines(self.function)
        lines[self.line - 1] = self.text
        (new,) = ast.parse("\n".join(lines)).body
        assert isinstance(new, ast.FunctionDef | ast.ClassDef)
        node = new if top is self.function.node else new.body[top.body.index(self.function.node)]
        assert isinstance(node, ast.FunctionDef)
        return Function(source, new, node)


def slips(function: Function) -> Iterator[Slip]:
    lines, previous = _own_lines(function), ""
    body = range(function.node.body[0].lineno, (function.node.end_lineno or 0) + 1)
    for token in tokenize.generate_tokens(io.StringIO("\n".join(lines) + "\n").readline):
        (number, start), (_, end) = token.start, token.end
        for old, new in _EXCHANGES:
            if token.string == old and number in body and previous + new != "-0":
                yield Slip(function, number, lines[number - 1][:start] + new + lines[number - 1][end:])
        previous = token.string


def _own_lines(function: Function) -> list[str]:
    """The top-level definition at its place in the file, with empty lines before it."""
    top = function.top
    return [""] * (top.lineno - 1) + lines_of(function.source)[top.lineno - 1 : top.end_lineno]
