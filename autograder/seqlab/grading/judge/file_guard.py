"""Keeping a plain test to its own files. It may open or delete a path that the student's code has returned."""

import os
import sys
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_LIBRARIES = [
    Path(path).resolve() for path in (*sys.path, sys.prefix, sys.base_prefix, "/usr/lib", "/usr/share") if path
]
_READING = ("os.listdir", "os.scandir")
_CHANGING = {"os.remove": 1, "os.rmdir": 1, "os.mkdir": 1, "shutil.rmtree": 1, "os.truncate": 1, "os.rename": 2}
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


@dataclass(frozen=True)
class Access:
    """What one test may use."""

    scratch: Path  # To read and to change.
    readable: Collection[Path]
    secret: Collection[Path]  # Among the readable.

    def check(self, event: str, arguments: tuple[Any, ...]) -> None:
        """For an audit hook."""
        if not (event == "open" or event in _READING or event in _CHANGING):
            return
        changes = event in _CHANGING or (event == "open" and arguments[2] & _WRITES)
        if event in ("os.remove", "os.rmdir") and arguments[-1] != -1:
            return  # It is inside a folder whose removal was allowed.
        for name in arguments[: _CHANGING.get(event, 1)]:
            path = None if name is None or isinstance(name, int) else Path(os.path.realpath(os.fsdecode(name)))
            if path and not (path.is_relative_to(self.scratch) or str(path) == os.devnull):
                is_readable = any(map(path.is_relative_to, [*self.readable, *_LIBRARIES]))
                if changes or not is_readable or any(map(path.is_relative_to, self.secret)):
                    raise PermissionError(f"A test may not use {name} in grading.")
