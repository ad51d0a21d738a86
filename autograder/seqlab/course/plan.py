"""What follows from tailoring for an assignment's files: which stay, what they hold, and what must not be skipped."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from seqcheck.core.manifest import Manifest
from seqcheck.source.folder import read_sources
from seqlab.core.files import read_text
from seqlab.course.stubs import make_stub, names_bound
from seqlab.course.tailoring import Selection
from seqlab.course.trimming import trim_reference
from seqlab.course.uses import (
    STUDENT,
    Symbol,
    Uses,
    exercise_parts,
    holds_probes,
    imports,
    retired_names,
    statements,
    symbols_in,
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
        return {module: read_text(self.path(module)) for module in self.homes}

    @cached_property
    def absent(self) -> set[Symbol]:
        """The exercises that students will not have, those of earlier modules included."""
        return {(e.module, e.name) for hw, s in self.selections.items() for e in s.absent if self._is_in(e.module, hw)}

    @cached_property
    def provided(self) -> set[Symbol]:
        selections = self.selections.items()
        return {(e.module, e.name) for hw, s in selections for e in s.provided if self._is_in(e.module, hw)}

    def _is_in(self, module: str, assignment: str) -> bool:
        return self.homes.get(module) == assignment

    @cached_property
    def emptied(self) -> list[str]:
        """The modules that have no exercise left."""
        skipped = {module for module, _ in self.absent | self.provided}
        return [m for m, hw in self.homes.items() if m in skipped and m not in self.selections[hw].kept.modules]

    def trimmed(self, module: str) -> str:
        """A reference module as this course sets it."""
        if not (self.absent or self.provided):
            return self.reference[module]
        make_stub(self.reference[module], self.path(module), [])  # Its errors name the lines of the file itself.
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
        blame: dict[str, set[Symbol]] = {name: set() for name in self._public}
        imported = {name: imports(text, certain=True) for name, text in self._public.items()} if self.absent else {}
        for _ in imported:  # No chain of imports is longer.
            for name, symbols in imported.items():
                blame[name] |= (symbols & self.absent).union(*(blame.get(module, ()) for module, _ in symbols))
        return {name: symbols for name, symbols in blame.items() if symbols}

    @cached_property
    def given(self) -> dict[str, str]:
        """The public modules that stay, and what is left of an emptied module if anything wants it."""
        public = {name: text for name, text in self._public.items() if name not in self.unusable}
        if not (self.absent or self.provided):
            return public
        remains = {m: make_stub(self.trimmed(m), self.path(m), []) for m in self.emptied if m in self._wanted}
        return {name: text for name, text in public.items() if name not in self._unwanted_common} | remains

    @property
    def _unwanted_common(self) -> set[str]:
        """Shared modules go with the experiment that they came for."""
        if not self.unusable:
            return set()
        tests = {module for text in self._tests.values() for module, _ in imports(text)}
        return set(self.selection.whole.common) - self._wanted - tests

    @cached_property
    def _wanted(self) -> set[str]:
        """The modules that the student works in or is given, and all that these import."""
        whole, kept = self.selection.whole, self.selection.kept
        found = {*kept.modules, *(e.module for e in self.selection.provided)}
        found |= self._public.keys() - self.unusable.keys() - set(whole.common)
        found |= {need for exercise in kept.exercises for need in exercise.needs} & whole.earlier.keys()
        found -= {module for module in self.emptied if module not in dict(self.provided)}
        waiting = list(found)
        for module in waiting:
            text = self.trimmed(module) if module in self.homes else self._public.get(module, "")
            new = {source for source, name in imports(text) - self.absent} - found - self.unusable.keys()
            found |= new
            waiting += new
        return found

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
    def _tests(self) -> dict[str, str]:
        """The suites and their helpers. A visible and a hidden file of tests may share a name, so those go by path."""
        folders = [f"assignments/{self.name}/tests", f"solutions/{self.name}/hidden", "solutions/common"]
        sources = [item for folder in folders for item in read_sources(self.root / folder).items()]
        return {source.filename if name.startswith("test_") else name: source.text for name, source in sources}

    @property
    def outdated(self) -> list[Path]:
        """The files of tests that still use what only version 1.0 had."""
        folders = [f"assignments/{self.name}/tests", f"solutions/{self.name}/hidden", "solutions/common"]
        texts = {path: read_text(path) for folder in folders for path in sorted((self.root / folder).rglob("*.py"))}
        return [path for path, text in texts.items() if retired_names(text) or holds_probes(path, text)]

    @cached_property
    def uses(self) -> Uses:
        return Uses(self._tests | self._public | self.reference)

    def problems(self) -> Iterator[str]:
        """Why the assignment could not be done or graded as it is tailored."""
        if not (self.absent or self.provided):
            return
        users: dict[Symbol, list[str]] = defaultdict(list)
        for name, used in self._used_by_what_stays().items():
            for symbol in sorted(used & self.absent):
                users[symbol].append(name)
        if users:
            yield self.advice(set(users), list(dict.fromkeys(name for names in users.values() for name in names)))
        exercises = {(e.module, e.name) for selection in self.selections.values() for e in selection.kept.exercises}
        for module, name in sorted(self.provided):
            for _, helper in sorted(self.uses.of({(module, name)}, but=exercises) & self._secret_helpers()):
                yield f"{name} cannot be given, since it uses {helper}, which is secret. Keep it as an exercise."

    def _used_by_what_stays(self) -> dict[str, set[Symbol]]:
        """For each exercise that is set or given, what its answer and its tests use."""
        staying = [*self.selection.kept.exercises, *self.selection.provided]
        direct = {exercise.name: {(exercise.module, exercise.name)} for exercise in staying}
        for module, text in self._tests.items():
            for name, nodes in exercise_parts(text):
                if name in direct and name not in self.selection.kept.skipped:
                    direct[name].update(*(symbols_in(node, module) for node in nodes))
        in_student = {(STUDENT, name): (module, name) for module, name in self.absent}
        return {name: {in_student.get(s, s) for s in self.uses.of(symbols)} for name, symbols in direct.items()}

    def _secret_helpers(self) -> set[Symbol]:
        """What a reference module defines and its stub does not."""
        found = set()
        for module, text in self.reference.items():
            stub = make_stub(text, self.path(module), [])
            whole, public = ({name for node in statements(t) for name in names_bound(node)} for t in (text, stub))
            found |= {(module, name) for name in whole - public}
        return found

    def advice(self, missing: set[Symbol], users: list[str], through: str = "") -> str:
        """The ways out, for when `users` stay and need exercises that are absent."""
        by_assignment = defaultdict(list)
        for module, name in sorted(self.uses.of(missing) & self.absent):
            by_assignment[self.homes[module]].append(name)
        needed = "; ".join(f"{', '.join(names)} of {hw}" for hw, names in by_assignment.items())
        lines = [f"{self.name} keeps {', '.join(users)}, which cannot do without {needed}{through}. Do one of these:"]
        lines.append(f"  - Keep {needed}.")
        for hw, names in by_assignment.items():
            give = json.dumps([*(exercise.name for exercise in self.selections[hw].provided), *names])
            lines.append(f"  - Hand out the code, for no points: under [assignments.{hw}], write give = {give}")
        return "\n".join([*lines, f"  - Leave out {', '.join(users)} as well."])
