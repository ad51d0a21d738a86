"""`tests/probes.py`: inputs that only tell mistakes apart. An exercise that has public cases needs none."""

import copy
from collections.abc import Callable
from typing import Any

Probe = Callable[[Any], Any]


def call(name: str, *args: Any, **kwargs: Any) -> Probe:
    """A probe that calls the exercise once."""
    return lambda student: getattr(student, name)(*copy.deepcopy(args), **copy.deepcopy(kwargs))
