"""What a run of the visible tests found. The terminal, JUnit and GitHub output are views of it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from seqcheck.core.manifest import Manifest
from seqcheck.core.suite import total
from seqcheck.explain.drawing import Drawn
from seqcheck.explain.explanation import Grounds

Status = Literal["not run", "passed", "failed", "missing", "waiting", "error", "timeout"]
PASSED, FAILED, BROKEN = 0, 1, 2  # Exit codes.


@dataclass
class VisibleTest:
    """One test. Only somebody who studies alone has the hidden ones."""

    id: str
    title: str
    points: float
    hidden: bool = False
    status: Status = "not run"
    text: str = ""  # The failure, in plain words.
    printed: bool = False  # The text ends with what the code printed.
    out_of_memory: bool = False


class Spot(NamedTuple):
    """A line that is probably at fault."""

    filename: str
    line: int
    name: str  # Where it is, as the student would look for it.
    code: str


@dataclass
class Progress:
    """One exercise."""

    name: str
    checks: list[VisibleTest] = field(default_factory=list)
    hint: str = ""
    example: str = ""  # The first public case that goes wrong, in plain words.
    first_wrong: str = ""  # Its own table or layers beside the right ones.
    evidence: Grounds | None = None
    spots: list[Spot] = field(default_factory=list)
    can_be_drawn: bool = False
    drawn: list[Drawn] = field(default_factory=list)
    explained: bool = False  # Its public cases have been tried.
    searched: bool = False  # Once the results are shown, its faulty line is looked for.
    uses: set[str] = field(default_factory=set)  # The names that its code may call, and those that its tests do.
    waits_for: str = ""  # Another exercise, whose stub this one called.
    place: tuple[str, int] | None = None  # The file and line of its definition.

    @property
    def score(self) -> float:
        return total(check.points for check in self.checks if check.status == "passed")

    @property
    def max_score(self) -> float:
        return total(check.points for check in self.checks)

    @property
    def failure(self) -> VisibleTest | None:
        """The first failure, where a wrong result comes before a part that is not yet written."""
        failures = [check for check in self.checks if check.status not in ("passed", "not run")]
        return min(failures, key=lambda check: check.status in ("missing", "waiting"), default=None)

    @property
    def status(self) -> Status:
        statuses = {check.status for check in self.checks}
        if self.failure:
            return "failed" if self.failure.status == "missing" and "passed" in statuses else self.failure.status
        return "not run" if "not run" in statuses else "passed"

    @property
    def wrong(self) -> bool:
        """It was attempted, and is known not to be right."""
        return bool(self.hint or self.example) or self.status in ("failed", "error", "timeout")


@dataclass
class Report:
    manifest: Manifest
    only: str | None = None  # The one exercise that was asked for. Its prerequisites are run too.
    everything: bool = False  # Advice on every exercise, and not just on the one to work on next.
    to_draw: bool = False  # No test is run, and `only` is drawn.
    hidden: list[Path] = field(default_factory=list)  # The folder of the hidden tests, and those of what they import.
    exercises: dict[str, Progress] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    broken: str = ""

    @property
    def shown(self) -> list[Progress]:
        return [progress for name, progress in self.exercises.items() if self.only in (None, name)]

    @property
    def in_focus(self) -> list[Progress]:
        """Those that get advice: the one to work on next and, for `everything`, the ones asked for."""
        first = self.first
        return [p for p in self.exercises.values() if p is first or (self.everything and self.only in (None, p.name))]

    @property
    def exit_code(self) -> int:
        if self.broken:
            return BROKEN
        return PASSED if all(progress.status == "passed" for progress in self.shown) else FAILED

    def wrong_prerequisites(self, name: str) -> list[str]:
        names = [other for other in self.manifest.prerequisites(name) if other in self.exercises[name].uses]
        return [other for other in names if other in self.exercises and self.exercises[other].wrong]

    @property
    def first(self) -> Progress | None:
        """The exercise to work on next: the earliest with a fault, or what that one builds on."""
        unfinished = [progress for progress in self.shown if progress.failure or progress.wrong]
        progress = min(unfinished, key=lambda progress: progress.status == "missing", default=None)
        if progress is None:
            return None
        causes = [*self.wrong_prerequisites(progress.name), progress.waits_for]
        return next((self.exercises[name] for name in causes if name in self.exercises), progress)
