"""What follows from tailoring for an assignment's files: which stay, what they hold, and what must not be skipped."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from seqcheck.core.manifest import Exercise, Manifest
from seqcheck.source.folder import read_sources
from seqlab.core.files import read_text
from seqlab.course.stubs import make_stub, read_reference
from seqlab.course.tailoring import Selection
from seqlab.course.trimming import trim_reference
from seqlab.course.uses import (
    STUDENT,
    Symbol,
    exercise_parts,
    imports,
    names_bound,
    reach,
    statements,
    symbols_in,
    used_by,
)


@dataclass(frozen=True)
class Plan:
    root: Path
    name: str
    selections: Mapping[str, Selection]  # Of this assignment, and of those that its earlier modules come from.

    @property
    def selection(self) -> Selection:
        return self.selections[self.name]

    @cached_property
    def homes(self) -> dict[str, str]:
        """The assignment of every reference module, skipped or not."""
        return dict.fromkeys(self.selection.whole.modules, self.name) | self.selection.whole.earlier

    def path(self, module: str) -> Path:
        return self.root / "solutions" / self.homes[module] / f"{module}.py"

    @cached_property
    def reference(self) -> dict[str, str]:
        """The text of each reference module, as its author wrote it."""
        exercises = self.selection.whole.exercises
        return {m: read_reference(self.path(m), [e.name for e in exercises if e.module == m]) for m in self.homes}

    @cached_property
    def absent(self) -> set[Symbol]:
        """The exercises that students will not have."""
        return self._exercises(lambda selection: selection.absent)

    @cached_property
    def provided(self) -> set[Symbol]:
        return self._exercises(lambda selection: selection.provided)

    def _exercises(self, of: Callable[[Selection], list[Exercise]]) -> set[Symbol]:
        """Those of one kind, in this assignment and in its earlier modules."""
        return {(m, e.name) for m, hw in self.homes.items() for e in of(self.selections[hw]) if e.module == m}

    @cached_property
    def emptied(self) -> list[str]:
        """The modules that have no exercise left."""
        skipped = {module for module, _ in self.absent | self.provided}
        return [m for m, hw in self.homes.items() if m in skipped and m not in self.selections[hw].kept.modules]

    def trimmed(self, module: str) -> str:
        """A reference module as this course sets it."""
        return trim_reference(self.reference[module], module, self.absent, self.provided)

    @cached_property
    def _public(self) -> dict[str, str]:
        common = read_sources(self.root / "assignments" / "common")
        found = {name: common[name] for name in self.selection.whole.common}
        found |= read_sources(self.root / "assignments" / self.name)
        return {name: source.text for name, source in found.items() if name not in self.homes}

    @cached_property
    def unusable(self) -> dict[str, set[Symbol]]:
        """The public modules, such as an experiment, that cannot load, each with the absent exercises to blame."""
        if not self.absent:
            return {}
        needed = {name: reach([(name, "")], self._certain_imports) for name in self._public}
        return {name: symbols & self.absent for name, symbols in needed.items() if symbols & self.absent}

    def _certain_imports(self, symbol: Symbol) -> frozenset[Symbol]:
        return imports(self._public.get(symbol[0], ""), certain=True)

    @cached_property
    def given(self) -> dict[str, str]:
        """The public modules that stay, and what is left of an emptied module if anything wants it."""
        gone = set(self.unusable)
        if gone:  # Shared modules go with the experiment that they came for.
            for_tests = {module for text in self.tests.values() for module, _ in imports(text)}
            gone |= set(self.selection.whole.common) - self._wanted - for_tests
        remains = {module: make_stub(self.trimmed(module)) for module in self.emptied if module in self._wanted}
        return {name: text for name, text in self._public.items() if name not in gone} | remains

    @cached_property
    def _wanted(self) -> set[str]:
        """The modules that the student works in or is given, and all that these import."""
        whole, kept = self.selection.whole, self.selection.kept
        found = {*kept.modules, *(e.module for e in self.selection.provided)}
        found |= self._public.keys() - self.unusable.keys() - set(whole.common)
        found |= {need for exercise in kept.exercises for need in exercise.needs} & whole.earlier.keys()
        found -= {module for module in self.emptied if module not in dict(self.provided)}
        return reach(found, self._usable_imports)

    def _usable_imports(self, module: str) -> set[str]:
        text = self.trimmed(module) if module in self.homes else self._public.get(module, "")
        return {source for source, _ in imports(text) - self.absent} - self.unusable.keys()

    @cached_property
    def manifest(self) -> Manifest:
        kept = self.selection.kept
        if not (self.absent or self.provided):
            return kept
        earlier = {m: hw for m, hw in kept.earlier.items() if m in self._wanted and m not in self.emptied}
        gone = kept.earlier.keys() - earlier.keys()
        return replace(
            kept,
            exercises=[replace(e, needs=[need for need in e.needs if need not in gone]) for e in kept.exercises],
            earlier=earlier,
            common=[name for name in kept.common if name in self.given],
            experiment_requires=[] if "experiment" in self.unusable else kept.experiment_requires,
        )

    @cached_property
    def tests(self) -> dict[Path, str]:
        """The suites and their helpers."""
        folders = [f"assignments/{self.name}/tests", f"solutions/{self.name}/hidden", "solutions/common"]
        return {path: read_text(path) for folder in folders for path in sorted((self.root / folder).rglob("*.py"))}

    def _used_by(self, start: set[Symbol], but: Set[Symbol] = frozenset()) -> set[Symbol]:
        tests = {_module_of(path): text for path, text in self.tests.items()}
        return used_by(start, tests | self._public | self.reference, but)

    def problems(self) -> Iterator[str]:
        """Why the assignment could not be done or graded as it is tailored."""
        uses = self._used_by_what_stays() if self.absent else {}
        if users := [name for name, used in uses.items() if used & self.absent]:
            yield self.advice(set().union(*uses.values()) & self.absent, users)
        exercises = self._exercises(lambda selection: selection.kept.exercises)
        for module, name in sorted(self.provided):
            for _, helper in sorted(self._used_by({(module, name)}, but=exercises) & self._secret_helpers):
                yield f"{name} cannot be given, since it uses {helper}, which is secret. Keep it as an exercise."

    def _used_by_what_stays(self) -> dict[str, set[Symbol]]:
        """For each exercise that is set or given, what its answer and its tests use."""
        staying = [*self.selection.kept.exercises, *self.selection.provided]
        direct = {exercise.name: {(exercise.module, exercise.name)} for exercise in staying}
        for path, text in self.tests.items():
            for name, nodes in exercise_parts(text):
                if name in self.selection.kept.homes:
                    direct[name].update(*(symbols_in(node, _module_of(path)) for node in nodes))
        in_student = {(STUDENT, name): (module, name) for module, name in self.absent}
        return {name: {in_student.get(s, s) for s in self._used_by(symbols)} for name, symbols in direct.items()}

    @cached_property
    def _secret_helpers(self) -> set[Symbol]:
        """What a reference module defines and its stub does not."""
        return {
            (module, name)
            for module, text in self.reference.items()
            for name in names_bound(*statements(text)) - names_bound(*statements(make_stub(text)))
        }

    def advice(self, missing: set[Symbol], users: list[str], through: str = "") -> str:
        """The ways out, for when `users` stay and need exercises that are absent."""
        by_assignment = defaultdict(list)
        for module, name in sorted(self._used_by(missing) & self.absent):
            by_assignment[self.homes[module]].append(name)
        needed = "; ".join(f"{', '.join(names)} of {hw}" for hw, names in by_assignment.items())
        lines = [f"{self.name} keeps {', '.join(users)}, which cannot do without {needed}{through}. Do one of these:"]
        lines.append(f"  - Keep {needed}.")
        for hw, names in by_assignment.items():
            give = json.dumps([*(exercise.name for exercise in self.selections[hw].provided), *names])
            lines.append(f"  - Hand out the code, for no points: under [assignments.{hw}], write give = {give}")
        return "\n".join([*lines, f"  - Leave out {', '.join(users)} as well."])


def _module_of(path: Path) -> str:
    """A visible and a hidden file of tests may share a name, so those go by their paths."""
    return str(path) if path.name.startswith("test_") else path.stem
