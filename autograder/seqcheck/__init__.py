"""The student's kit, and the vocabulary in which tests are written."""

from seqcheck import _path  # noqa: F401 - First, so that a student's random.py shadows nothing below.
from seqcheck.core.checks import expect, expect_error, expect_unchanged, fail, inside, plain
from seqcheck.core.picture import Grid, Spans
from seqcheck.core.suite import exercise, measure
from seqcheck.explain.cases import case, scenario
from seqcheck.explain.checkpoints import Layer, Layers
from seqcheck.explain.drawing import Drawing, Trellis, heat_map
from seqcheck.explain.hints import hint
from seqcheck.explain.tables import Route, Tables

__all__ = [
    "Drawing",
    "Grid",
    "Layer",
    "Layers",
    "Route",
    "Spans",
    "Tables",
    "Trellis",
    "case",
    "exercise",
    "expect",
    "expect_error",
    "expect_unchanged",
    "fail",
    "heat_map",
    "hint",
    "inside",
    "measure",
    "plain",
    "scenario",
]
