"""The pytest plugin that a handout's pytest.ini adds: it ends a plain `pytest` run with the points."""

import sys
from collections.abc import Generator
from contextlib import nullcontext
from typing import Any

import pytest

from seqcheck.runner.guards import capped_output, no_hard_exit
from seqcheck.runner.recorder import Recorder
from seqcheck.runner.report import Report
from seqcheck.runner.session import RUN
from seqcheck.views.text import points_lines

_PARTIAL = "Points are shown when whole files of tests are run. Hidden tests remain."


class Points(Recorder):
    @pytest.hookimpl(wrapper=True, tryfirst=True)  # So as to come after pytest's own summary.
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        yield
        if shown := [p for p in self.report.shown if any(check.status != "not run" for check in p.checks)]:
            terminalreporter.section("points")
            config = terminalreporter.config
            # A test's points depend on its exercise's other tests, which these two ways of choosing do not collect.
            partial = config.getoption("lf", False) or any("::" in argument for argument in config.args)
            for text, style in [(_PARTIAL, "")] if partial else points_lines(self.report, shown):
                terminalreporter.write_line(text, **({style: True} if style else {}))
            terminalreporter.write_line("For hints, and what to fix first, run: python -m seqcheck")


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Points(Report(config.stash[RUN].manifest)))


@pytest.hookimpl(wrapper=True)  # Not a method of Points: registered this early, it runs inside pytest's capture.
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    options, printed = item.config.option, None
    watching = options.capture == "no" or getattr(options, "trace", False)
    watching |= not {"capsys", "capfd"}.isdisjoint(getattr(item, "fixturenames", ()))
    capped = item.nodeid in item.config.stash[RUN].tests and not watching
    try:
        with no_hard_exit(), capped_output() if capped else nullcontext() as printed:
            return (yield)
    finally:
        sys.stdout.write(printed.text() if printed else "")
