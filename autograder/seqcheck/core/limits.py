"""The limits on a student's code. A local check and grading both take them from the manifest's `[limits]`."""

from dataclasses import dataclass
from typing import Any, ClassVar

RECURSION = 10_000  # A recursive solution is as deep as its input is long.


@dataclass(frozen=True)
class Limits:
    """All are in seconds of computing or sleeping. Time spent waiting for a busy machine is free."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "allow_inf_nan": False}

    statement: float = 2.0  # One top-level statement.
    definition: float = 30.0  # One that is an import or a definition.
    leftovers: float = 5.0  # After this much top-level code, statements that no exercise needs are left out.
    loading: float = 40.0  # All top-level statements.
    cases: float = 4.0  # An exercise's public cases.
    checking: float = 5.0  # The tests' own work on an exercise's results, where the reference needs far less.
    search: float = 20.0  # A backstop for the search for a faulty line, which ends by counting its work.
    submission: float = 240.0  # All the loading of one hand-in, over all its workers.
    judge: float = 600.0  # The judge's own work on one hand-in. Past this, the suite is at fault.
    search_work: int = 1_500_000  # Not seconds: that count, in units of about a microsecond.

    def of_statement(self, kind: str) -> float:
        return self.definition if kind in ("import", "definition", "stub") else self.statement
