"""Recognising a mistake by what it does on a few public inputs."""

import copy
import math
import runpy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seqcheck.core.checks import agree, plain

Probe = Callable[[Any], Any]


@dataclass(frozen=True)
class Signature:
    """A mistake's outcomes on its exercise's probes."""

    id: str
    exercise: str
    hint: str
    outcomes: list[Any]


def call(name: str, *args: Any, **kwargs: Any) -> Probe:
    """A probe that calls the exercise once."""
    return lambda student: getattr(student, name)(*copy.deepcopy(args), **copy.deepcopy(kwargs))


def read_probes(folder: Path) -> dict[str, list[Probe]]:
    path = folder / "tests" / "probes.py"
    return runpy.run_path(str(path))["PROBES"] if path.exists() else {}


def outcomes(student: Any, probes: list[Probe]) -> list[Any]:
    """What each probe gives, as JSON data."""
    found = []
    for probe in probes:
        try:
            found.append(_as_json(plain(probe(student))))
        except Exception as error:
            found.append({"raises": builtin_class(error).__name__})
    return found


def builtin_class(error: BaseException) -> type[BaseException]:
    return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")


def diagnose(found: list[Any], signatures: list[Signature]) -> Signature | None:
    """The one mistake, among an exercise's signatures, that behaves like this on every probe."""
    matches = [signature for signature in signatures if agree(found, signature.outcomes, rtol=1e-4, atol=1e-4)]
    return matches[0] if len({match.id for match in matches}) == 1 else None


def _as_json(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted((_as_json(plain(item)) for item in value), key=repr)
    if isinstance(value, int | float):
        return float(f"{value:.7g}") if math.isfinite(value) else str(value)
    return value if value is None or isinstance(value, str) else {"object": True}
