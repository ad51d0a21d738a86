"""Keeping leftover top-level code, such as a training run or a pause, from holding up every load."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from seqcheck.source.loader import Loader, Skip
from seqcheck.source.program import Source
from seqcheck.source.statements import Statement

LEFT_OUT = "it was left out, since no exercise needs it and your top-level code is slow"
_NEGLIGIBLE = 0.5  # Seconds of loading that are not worth saving.


def place_of(source: Source, statement: Statement) -> str:
    return f"{source.filename}:{statement.line}"


class Leftovers:
    """Times a loader's statements. It only ever leaves out one that no exercise needs."""

    def __init__(self, loader: Loader) -> None:
        self.loader = loader
        self._timed: list[tuple[float, str, Statement]] = []
        self.left_out: list[str] = []
        self._total = 0.0
        self._leftovers = 0.0

    @cached_property
    def _needed(self) -> set[str]:
        return self.loader.program.reach(self.loader.manifest.homes)

    def _is_needed(self, statement: Statement) -> bool:
        """Whether it may set or change a name that an exercise uses."""
        if statement.code is None or "*" in statement.names or statement.binds() & self._needed:
            return True
        program, exercises = self.loader.program, self.loader.manifest.homes
        touched = program.reach(statement.mentions().difference(exercises), stop=exercises)
        return statement.is_action and bool(touched & program.variables & self._needed)

    @contextmanager
    def watch(self, source: Source, statement: Statement) -> Iterator[None]:
        out_of_patience = self._leftovers > self.loader.manifest.limits.leftovers
        if statement.is_action and out_of_patience and not self._is_needed(statement):
            self.left_out.append(place_of(source, statement))
            raise Skip(LEFT_OUT)
        start, before = time.monotonic(), self._total
        try:
            yield
        finally:
            nested = self._total - before  # The statements of a module that this one imported.
            seconds = time.monotonic() - start - nested
            self._total += seconds
            self._leftovers += seconds if statement.is_action else 0
            self._timed.append((seconds, place_of(source, statement), statement))

    def dispensable(self) -> list[str]:
        """The places of the slow statements that a further load can do without."""
        if self._total < _NEGLIGIBLE:
            return []
        needed_places = {place for _, place, statement in self._timed if self._is_needed(statement)}
        spare = sorted((seconds, place) for seconds, place, _ in self._timed if place not in needed_places)
        places, running = [], 0.0
        for seconds, place in spare:
            running += seconds
            if running > _NEGLIGIBLE:
                places.append(place)
        return places
