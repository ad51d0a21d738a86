"""Noticing code that looks for a secret or the network. Confinement stops it; this only lets staff know."""

import os
import re
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from seqlab.core.package import PACKAGE

FLAGS = {
    "secret": "The code tried to open the course's secret files, or a path named like them. Confinement refuses that.",
    "network": "The code tried to reach the network. Confinement refuses that.",
}
_FILE_EVENTS = frozenset(["open", "os.listdir", "os.scandir", "glob.glob"])
_LOOKUPS = frozenset(["socket.getaddrinfo", "socket.gethostbyname"])
_TELLING_NAME = re.compile(r"(^|/)(solutions|seed\.txt)(/|$)|^/proc/\d+/(environ|mem|cwd|root|cmdline)")


def report_attempts(secrets: list[Path], report: Callable[[str], None]) -> None:
    """`report` gets each key of `FLAGS` at most once."""
    closed = tuple(f"{path}/" for path in secrets)
    libraries = (f"{sys.prefix}/", f"{PACKAGE}/", f"{PACKAGE.parent}/seqcheck/")  # They may lie within a course.
    reported: set[str] = set()

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _FILE_EVENTS and isinstance(arguments[0], str | bytes | os.PathLike):
            path = os.fsdecode(arguments[0])
            is_closed = f"{path}/".startswith(closed) and not f"{path}/".startswith(libraries)
            kind = "secret" if is_closed or _TELLING_NAME.search(path) else ""
        elif event in _LOOKUPS or (event == "socket.__new__" and arguments[1] in (socket.AF_INET, socket.AF_INET6)):
            kind = "network"
        else:
            return
        if kind and kind not in reported:
            reported.add(kind)
            report(kind)

    sys.addaudithook(on_event)
