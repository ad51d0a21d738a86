"""Choosing lines to show from the suspects that a worker weighed, with what else the judge knows."""

import math
from dataclasses import replace

from seqcheck.explain.repair.running import Place
from seqlab.grading.sandbox.divergence.blame import Suspect

# Weights on the scale of those in `blame`.
_ANY_GAIN, _FULL_GAIN = 1.9, 1.8  # An edit there mends some of the failures, and for the share that it mends.
_AT_THE_CHECKPOINT = 1.1
_CONFIDENT = 0.65  # The least share of the odds that the lines shown must hold.
_FAR_BEHIND = math.log(20)
_EDITED_FIRST = 5  # Statements.


def worth_editing(suspects: list[Suspect]) -> list[Place]:
    return [(suspect.filename, line) for suspect in _ranked(suspects)[:_EDITED_FIRST] for line in suspect.lines]


def with_gains(suspects: list[Suspect], gains: list[tuple[Place, float]]) -> list[Suspect]:
    best = dict(sorted(gains))
    weighed = []
    for suspect in suspects:
        share = max((best.get((suspect.filename, line), 0) for line in suspect.lines), default=0)
        weighed.append(replace(suspect, weight=suspect.weight + _ANY_GAIN * bool(share) + _FULL_GAIN * share))
    return weighed


def at_checkpoint(suspects: list[Suspect], places: list[Place]) -> list[Suspect]:
    """`places` made the first wrong cell or layer."""
    marked, weighed = set(places), []
    for suspect in suspects:
        is_marked = any((suspect.filename, line) in marked for line in suspect.lines)
        weighed.append(replace(suspect, weight=suspect.weight + _AT_THE_CHECKPOINT * is_marked))
    return weighed


def likeliest(suspects: list[Suspect]) -> list[Place]:
    """Those that are far less likely than the first would only distract."""
    ranked = _ranked(suspects)
    rivals = [suspect for suspect in ranked if suspect.weight >= ranked[0].weight - _FAR_BEHIND]
    return [(suspect.filename, line) for suspect in rivals for line in suspect.lines[:1]]


def stand_out(suspects: list[Suspect], count: int) -> bool:
    """Whether the fault is probably among this many of the likeliest."""
    ranked = _ranked(suspects)
    odds = [math.exp(min(0, suspect.weight - ranked[0].weight)) for suspect in ranked]
    return bool(odds) and sum(odds[:count]) >= _CONFIDENT * sum(odds)


def _ranked(suspects: list[Suspect]) -> list[Suspect]:
    return sorted(suspects, key=lambda suspect: -suspect.weight)
