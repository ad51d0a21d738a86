"""`tests/checkpoints.py`: the values that right solutions pass through, and hints that know the subject.

A checkpoint gives names to what a trace shows. That of a model is here, and that of a recursion in `tables`.
"""

import linecache
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from seqcheck.core.display import brief
from seqcheck.explain.cases import Case, alike
from seqcheck.explain.hints import Hint
from seqcheck.explain.trace import Trace
from seqcheck.source.folder import handout_file
from seqcheck.source.program import Place

_WIDTH = 70


@dataclass(frozen=True)
class CheckpointResult:
    """The student's values beside a checkpoint's."""

    verdict: Literal["met", "missed", "unknown"] = "unknown"  # Unknown where the code takes no declared route.
    result_is_right: bool = False  # Then there is nothing to show, whatever the verdict.
    text: str = ""
    hint: str = ""
    places: list[Place] = field(default_factory=list)  # The lines that made the first wrong cell or layer.


class Checkpoint(Protocol):
    @property
    def case(self) -> Case: ...
    def compare(self, trace: Trace) -> CheckpointResult: ...


@dataclass(frozen=True)
class Declarations:
    """What the file declares, by exercise."""

    checkpoints: Mapping[str, Checkpoint] = field(default_factory=dict)
    hints: Mapping[str, list[Hint]] = field(default_factory=dict)
    pictures: Mapping[str, list[Any]] = field(default_factory=dict)  # Each a Drawing or a Trellis.


def declarations_in(text: str) -> Declarations:
    """It is never imported, since a student's helper may well be called checkpoints.py too."""
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(compile(text, "tests/checkpoints.py", "exec"), namespace)
    return Declarations(namespace.get("CHECKPOINTS", {}), namespace.get("HINTS", {}), namespace.get("PICTURES", {}))


def read_declarations(folder: Path) -> Declarations:
    path = handout_file(folder, "tests/checkpoints.py")
    return declarations_in(path.read_text(encoding="utf-8-sig")) if path.exists() else Declarations()


@dataclass(frozen=True)
class Layer:
    """`code` is a regular expression for the lines of a solution that build this layer or feed it."""

    name: str
    output: Any
    hint: str
    code: str = ""


@dataclass(frozen=True)
class Layers:
    """`case` gives a dict of outputs by the layers' names, without any that it could not see. The result is last."""

    case: Case
    about: str
    layers: Sequence[Layer]

    def compare(self, trace: Trace) -> CheckpointResult:
        outputs = trace.outcome.value
        if trace.outcome.ending != "returned" or self.layers[-1].name not in outputs:
            return CheckpointResult()
        seen = [layer for layer in self.layers if layer.name in outputs]
        wrong = [layer for layer in seen if not alike(outputs[layer.name], layer.output)]
        result_is_right = seen[-1] not in wrong
        if not wrong:
            return CheckpointResult("met", result_is_right)
        first = wrong[0]
        before = self.layers[: self.layers.index(first)]
        if before and before[-1] not in seen:  # The fault may be in the layer that was not seen.
            return CheckpointResult("unknown", result_is_right)
        verdicts = [[layer.name, "right" if layer in before else "differs"] for layer in seen[: seen.index(first) + 1]]
        values = [("Should be: ", first.output), ("Yours is:  ", outputs[first.name])]
        rows = [
            textwrap.fill(brief(v), _WIDTH, initial_indent=label, subsequent_indent=" " * 11) for label, v in values
        ]
        text = "\n".join([filled(self.about), "", *columns(verdicts), "", *rows])
        places = [place for place in set(trace.path) if first.code and re.search(first.code, linecache.getline(*place))]
        return CheckpointResult("missed", result_is_right, text, first.hint, sorted(places))


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column is set to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return [" ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows]


def filled(text: str) -> str:
    return "\n".join(textwrap.fill(line, _WIDTH) for line in text.splitlines())
