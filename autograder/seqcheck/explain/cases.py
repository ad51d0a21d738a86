"""Public cases: small inputs that serve as counterexamples, and that tell one mistake from another."""

import copy
import inspect
import runpy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from seqcheck.core.checks import Mismatch, expect_unchanged, plain
from seqcheck.core.display import brief
from seqcheck.core.manifest import Manifest
from seqcheck.explain.outcomes import Outcome, as_json
from seqcheck.explain.probes import Probe

View = Callable[[Any], Any]
Note = str | Callable[[Any, Any], str]  # A function gets the expected and the actual value, as JSON data.


@dataclass(frozen=True)
class Case:
    """One call of the exercise, unless it has a `scenario` or a `probe` to run."""

    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    scenario: Callable[..., Any] | None = None
    probe: Probe | None = None
    note: Note = ""
    view: View = plain
    exercise: str = ""
    stage: int = 0
    keeps_arguments: bool = False

    def run(self, student: Any) -> Any:
        if self.probe:
            return self.probe(student)
        if self.scenario:
            definitions = [getattr(student, name) for name in inspect.signature(self.scenario).parameters]
            with _copied_constants(self.scenario.__globals__):
                return self.scenario(*definitions)
        function = getattr(student, self.exercise)
        args, kwargs = _copy_of(self.args), {name: _copy_of(value) for name, value in self.kwargs.items()}
        return expect_unchanged(function, *args, **kwargs) if self.keeps_arguments else function(*args, **kwargs)

    def outcome(
        self, student: Any, explain: Callable[[BaseException], str] = lambda error: "", show: bool = True
    ) -> Outcome:
        """What the code does here. `explain` puts an exception into words, with the student's line."""
        try:
            result = self.run(student)
        except Exception as error:
            if isinstance(error, Mismatch) and not self.probe:
                return Outcome(self.stage, {"breaks": error.note}, "", error.note)
            kind = next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")
            return Outcome(self.stage, {"raises": kind}, f"raises {kind}", explain(error))
        try:
            value = as_json(plain(self.view(result)))
        except Exception:  # A view is written for results of the right form.
            value = {"malformed": True}
        return Outcome(self.stage, value, brief(result) if show else "")


def _copy_of(value: Any) -> Any:
    """A deep copy. A search makes thousands, and `deepcopy` alone would take a third of its time."""
    if type(value) in (list, tuple):
        return type(value)([item if type(item) in (str, int, float) else _copy_of(item) for item in value])
    is_plain_tensor = getattr(value, "requires_grad", None) is False
    return value.clone() if is_plain_tensor else copy.deepcopy(value)


@contextmanager
def _copied_constants(namespace: dict[str, Any]) -> Iterator[None]:
    """Code that changes its arguments must not spoil the constants that later cases share."""
    constants = {name: value for name, value in namespace.items() if name.isupper() and name != "CASES"}
    namespace.update(copy.deepcopy({name: value for name, value in constants.items() if not inspect.ismodule(value)}))
    try:
        yield
    finally:
        namespace.update(constants)


def case(*args: Any, note: Note = "", view: View = plain, **kwargs: Any) -> Case:
    """One call of the exercise. `view` picks the part of the result that has only one right value."""
    return Case(args, kwargs, note=note, view=view)


def scenario(function: Callable[..., Any], note: Note = "", view: View = plain) -> Case:
    """Several steps, as a function whose parameters name the student's definitions. Its docstring is the note."""
    return Case(scenario=function, note=note or inspect.getdoc(function) or "", view=view)


def in_stages(entries: list[Any], exercise: str, manifest: Manifest) -> list[Case]:
    """An exercise's entries of `CASES` as one list. Each entry is a stage: a case, a function, or a list of those."""
    keeps_arguments = "unchanged_arguments" in manifest.promises_of(exercise)
    cases = []
    for stage, entry in enumerate(entries):
        for item in entry if isinstance(entry, list) else [entry]:
            made = item if isinstance(item, Case) else scenario(item)
            cases.append(replace(made, exercise=exercise, stage=stage, keeps_arguments=keeps_arguments))
    return cases


def read_cases(folder: Path, manifest: Manifest) -> dict[str, list[Case]]:
    """The cases of each exercise. One that has only probes gets those, as a single stage."""
    probes, entries = _table(folder / "tests" / "probes.py", "PROBES"), _table(folder / "tests" / "cases.py", "CASES")
    found = {}
    for name in (exercise.name for exercise in manifest.exercises):
        from_probes = [Case(probe=probe, exercise=name) for probe in probes.get(name, [])]
        found[name] = in_stages(entries.get(name, []), name, manifest) or from_probes
    return found


def _table(path: Path, name: str) -> Mapping[str, list[Any]]:
    return runpy.run_path(str(path), run_name=path.stem).get(name, {}) if path.exists() else {}
