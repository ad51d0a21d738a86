"""A pytest plugin for `seqlab new --from`. It runs an author's tests as they are, and notes what each one calls.

It reads `survey.json` in the working folder, with the names to watch in each file, and writes its findings there.
"""

import json
import os
import sys
import traceback
from collections.abc import Generator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

import pytest

FILE = "survey.json"
_PATCHES = ("MonkeyPatch.setattr", "MonkeyPatch.delattr", "MonkeyPatch.setenv", "_patch.__enter__")


@dataclass
class Surveyed:
    """One test, or one case of it."""

    id: str
    setup: list[str] = field(default_factory=list)  # The definitions that its fixtures call.
    calls: list[str] = field(default_factory=list)  # And those that it calls itself.
    doubt: str = ""  # Why it cannot count.


class Surveyor:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.watched = {str(folder / file): names for file, names in json.loads((folder / FILE).read_text()).items()}
        self.tests: list[Surveyed] = []
        self.needs: set[tuple[str, str]] = set()  # One definition, and another that it calls.
        self.opened: set[str] = set()  # The files that the solutions read.
        self._calls: list[str] = []

    def _owner(self, frame: FrameType) -> str | None:
        name = frame.f_code.co_qualname.partition(".")[0]
        return name if name in self.watched.get(frame.f_code.co_filename, ()) else None

    def _trace(self, frame: FrameType, event: str, argument: Any) -> None:
        if frame.f_code.co_qualname in _PATCHES:
            self.tests[-1].doubt = "it patches something, and no patch reaches the student's process"
        if name := self._owner(frame):
            caller = frame.f_back
            while caller and not self._owner(caller):
                caller = caller.f_back
            if caller:
                self.needs.add((self._owner(caller) or "", name))
            elif name not in self._calls:
                self._calls.append(name)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not (event == "open" and self.tests and isinstance(arguments[0], str | Path)):
            return
        path = Path(arguments[0]).resolve()
        if not path.is_relative_to(self.folder) or "__pycache__" in path.parts:
            return
        if arguments[2] & os.O_CREAT:
            self.tests[-1].doubt = "it writes in the assignment's folder, which all students share. Use tmp_path"
        elif any(self._owner(frame) for frame, _ in traceback.walk_stack(sys._getframe())):
            self.opened.add(path.relative_to(self.folder).as_posix())

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        sys.addaudithook(self._audit)
        for item in session.items:
            self.tests.append(Surveyed(item.nodeid))
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)  # So that each test makes all its fixtures.
        files = {
            name: Path(vars(module).get("__file__") or "/")
            for name, module in sys.modules.items()
            if hasattr(module, "__dict__")
        }
        own = {
            name: file.relative_to(self.folder).as_posix()
            for name, file in files.items()
            if file.is_relative_to(self.folder)
        }
        findings: dict[str, Any] = {
            "tests": list(map(asdict, self.tests)),
            "needs": sorted(self.needs),
            "imported": own,
        }
        findings["opened"] = sorted(self.opened)
        (self.folder / FILE).write_text(json.dumps(findings))
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self) -> Generator[None, None, None]:
        return (yield from self._tracing(self.tests[-1].setup))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        return (yield from self._tracing(self.tests[-1].calls))

    def _tracing(self, calls: list[str]) -> Generator[None, None, None]:
        self._calls = calls
        sys.settrace(self._trace)
        try:
            return (yield)
        finally:
            sys.settrace(None)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self.tests[-1].doubt = "your own solution fails it"
        elif report.skipped or hasattr(report, "wasxfail"):
            self.tests[-1].doubt = "it is skipped, or expected to fail"


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Surveyor(Path.cwd()))
