"""The checkpoint of a model: the first of its layers whose output is not the right one."""

import linecache
import re
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from seqcheck.core.display import brief
from seqcheck.explain.cases import Case
from seqcheck.explain.outcomes import alike
from seqcheck.explain.sightings import WIDTH, Sighting, columns
from seqcheck.explain.tracing import Place

_MOST_LINES = 3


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

    def look(self, student: Any, files: Collection[str], own_lines: Collection[Place]) -> Sighting:
        outputs = self.case.outcome(student).value
        if self.layers[-1].name not in outputs:
            return Sighting()
        seen = [layer for layer in self.layers if layer.name in outputs]
        wrong = [layer for layer in seen if not alike(outputs[layer.name], layer.output)]
        result_is_right = seen[-1] not in wrong
        if not wrong:
            return Sighting("met", result_is_right)
        first = wrong[0]
        before = self.layers[: self.layers.index(first)]
        if before and before[-1] not in seen:  # The fault may be in the layer that was not seen.
            return Sighting("unknown", result_is_right)
        verdicts = [[layer.name, "right" if layer in before else "differs"] for layer in seen[: seen.index(first) + 1]]
        values = [("Should be: ", first.output), ("Yours is:  ", outputs[first.name])]
        rows = [textwrap.fill(brief(v), WIDTH, initial_indent=label, subsequent_indent=" " * 11) for label, v in values]
        text = "\n".join([textwrap.fill(self.about, WIDTH), "", *columns(verdicts), "", *rows])
        places = sorted(place for place in own_lines if first.code and re.search(first.code, _code_at(place)))
        return Sighting("missed", result_is_right, text, first.hint, places if len(places) <= _MOST_LINES else [])


def _code_at(place: Place) -> str:
    return linecache.getline(*place).partition("#")[0]
