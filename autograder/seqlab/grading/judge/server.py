"""The judges' parent. pytest collects the suites once; in place of its test loop, judges are forked."""

import gc
import importlib
import inspect
import json
import os
import re
import signal
import socket
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest

from seqcheck import plugin
from seqcheck.core.manifest import import_names
from seqcheck.core.suite import PUBLIC_SEED, Test, derive_seed, seed_globals
from seqcheck.runner.session import RUN, Run
from seqlab.core.errors import GraderFault
from seqlab.course.folder import Assignment, Course
from seqlab.grading.judge.go_between import found
from seqlab.grading.judge.judge import Grading
from seqlab.grading.judge.oracle import Oracle
from seqlab.grading.judge.plain_tests import PlainTests
from seqlab.grading.judge.protocol import Reply, Request
from seqlab.grading.judge.questioning import ask_about_code
from seqlab.grading.judge.remote import Connection, Student, Zygote
from seqlab.grading.judge.runs import Runs
from seqlab.grading.judge.suite import Suite
from seqlab.grading.judge.watchdog import Stopped
from seqlab.grading.judge.workers import Workers
from seqlab.grading.processes import AUTHORS_ERROR
from seqlab.grading.sandbox.channel import Channel
from seqlab.grading.sandbox.confine import limit_memory
from seqlab.grading.sandbox.forkserver import serve

JUDGE_MEMORY_MB = 4096
_UNWANTED = "cacheprovider logging warnings faulthandler unraisableexception threadexception junitxml"


class JudgedRun(Run):
    """A run whose student is in a worker."""

    remote: Student | None = None

    def student(self, test: Test | None = None) -> Any:
        return self.remote

    def offer_modules(self) -> Callable[[], None]:
        return lambda: None  # `PlainTests` has done so.


class Engine:
    """A pytest plugin."""

    def __init__(self, assignment: Assignment, zygote: Zygote, control: int, plain: PlainTests | None) -> None:
        self.assignment, self.zygote, self.control, self.plain = assignment, zygote, control, plain
        self.run = JudgedRun(assignment.public, assignment.manifest, [])
        self._calls: dict[str, BaseException | None] = {}
        self._bare: set[str] = set()

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        session.config.stash[RUN] = self.run
        # pytest colours its account of a failed `assert` through the terminal, and a judge has none.
        vars(session.config)["get_terminal_writer"] = lambda: SimpleNamespace(_highlight=lambda text, lexer="": text)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            return True
        tests = list(self.run.tests.values())
        for exercise in self.assignment.manifest.exercises:
            found = sum(test.points for test in tests if test.exercise == exercise.name)
            if abs(found - exercise.points) > 1e-6:
                print(f"{AUTHORS_ERROR}{exercise.name} needs both visible and hidden tests, or another visible_share.")
                return True
        for test in tests:
            test.item.location  # noqa: B018 - pytest works it out once, here rather than in every judge.
        if not any(str(name).endswith("conftest.py") for name, _ in session.config.pluginmanager.list_name_plugin()):
            self._bare = {test.item.nodeid for test in tests if _is_bare(test.item) and not test.is_plain}
        try:
            self.oracle = Oracle(Suite(self.assignment, self.zygote, tests, self.run_test))
        except Exception:
            print(f"{AUTHORS_ERROR}Its public cases could not be loaded:\n{traceback.format_exc(-1)}")
            return True
        serve(self.control, self.work)
        os._exit(0)

    def work(self, link: socket.socket) -> None:
        """Take requests until the grader hangs up."""
        limit_memory(JUDGE_MEMORY_MB)
        channel = Channel(link)

        def send(reply: Reply) -> None:
            text = json.dumps(reply.model_dump(exclude_defaults=True), ensure_ascii=False)
            channel.send(text.encode(errors="replace"))  # A student's text may hold halves of characters.

        while True:
            request = Request.model_validate(json.loads(channel.receive()))
            self.run.seed = request.seed
            signal.setitimer(signal.ITIMER_PROF, self.run.manifest.limits.judge)  # Its signal ends this process.
            try:
                for reply in self._replies(request):
                    send(reply)
            except (GraderFault, Stopped) as error:
                send(Reply(fault=str(error)))
            except Exception:
                send(Reply(fault=traceback.format_exc()))
            send(Reply(done=True))

    def _replies(self, request: Request) -> Iterator[Reply]:
        oracle, limits = self.oracle, self.run.manifest.limits
        with closing(Workers(self.zygote, limits, limits.submission)) as workers:
            match request.task:
                case "grade":
                    yield from Grading(Runs(oracle, request, workers)).replies()
                case "record":
                    yield from (Reply(key=oracle.key(name, workers)) for name in request.exercises)
                case "memorise":
                    yield Reply(texts=[oracle.run(n, request.seed, workers).as_table(n) for n in request.exercises])
                case "question":
                    yield Reply(own_code=ask_about_code(oracle.suite, request, workers))
                case "canary":
                    with closing(Connection(self.zygote)) as worker:
                        yield Reply(texts=worker.request("reachable", request.paths))

    def run_test(self, test: Test, student: Student) -> BaseException | None:
        """What the test raised, or None if it ran to a pass."""
        self.run.remote, self._calls = student, {}
        seed_globals(derive_seed(self.run.seed if test.hidden else PUBLIC_SEED, "globals", test.item.name))
        if test.item.nodeid in self._bare:
            error = self._call_directly(test.item)
        else:
            with self.plain.running(student, test) if self.plain and test.is_plain else nullcontext():
                test.item.ihook.pytest_runtest_protocol(item=test.item, nextitem=None)
            error = self._calls["setup"] or self._calls["call"] or self._calls["teardown"]
        did_not_run = isinstance(error, pytest.skip.Exception | pytest.xfail.Exception | pytest.FixtureLookupError)
        if did_not_run and not test.is_plain:  # A plain test may skip itself for work that is not yet written.
            raise GraderFault(f"The test {test.item.nodeid} did not run: {type(error).__name__}.")
        return error

    def _call_directly(self, item: pytest.Function) -> BaseException | None:
        """pytest's setting up and tearing down take longer than many a test."""
        wanted = inspect.signature(item.function).parameters
        fixtures = {name: self.run.rng(item) if name == "rng" else self.run.remote for name in wanted}
        return getattr(pytest.CallInfo.from_call(lambda: item.function(**fixtures), "call").excinfo, "value", None)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> None:
        """A parameter that was taken from the student's module must be the very object, for `is`."""
        pyfuncitem.funcargs.update({name: found(value) for name, value in pyfuncitem.funcargs.items()})

    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport:
        """Keep the first exception, since subtests each report theirs, and spare pytest the work of formatting it."""
        if self._calls.get(call.when) is None:
            self._calls[call.when] = call.excinfo.value if call.excinfo else None
        outcome: Any = "failed" if call.excinfo and call.when == "setup" else "passed"
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, call.when)  # type: ignore[arg-type]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            cause = re.findall(r"(?m)^E +(.*)", report.longreprtext) or [report.longreprtext]
            print(f"{AUTHORS_ERROR}{report.nodeid} could not be loaded:", "\n".join(cause)[-2000:], sep="\n")


def _is_bare(item: pytest.Item) -> bool:
    """Whether a test is a mere function of `student` and `rng`, with no other fixture or mark."""
    return (
        type(item) is pytest.Function
        and item.cls is None
        and not (inspect.iscoroutinefunction(item.function) or inspect.isasyncgenfunction(item.function))
        and set(inspect.signature(item.function).parameters) <= {"student", "rng"}
        and set(item.fixturenames) <= {"student", "rng", "request"}
        and all(mark.name == "exercise" for mark in item.iter_markers())
    )


def main() -> None:
    gc.disable()  # Until `serve`, as in the zygote.
    config = json.load(sys.stdin)
    warnings.simplefilter("ignore")
    assignment = Course(Path(config["course"])).assignment(config["assignment"])
    for name in import_names(assignment.manifest.requires):
        importlib.import_module(name)
    importlib.import_module("numpy.random")
    zygote = Zygote(
        socket.socket(fileno=config["zygote"]), Path(config["scratch"]), config["given"], config["memory_mb"]
    )
    plain = PlainTests(assignment, zygote.scratch) if assignment.manifest.tests else None
    options = [f"-pno:{name}" for name in [*_UNWANTED.split(), "terminal"]]
    if plain:
        root, paths = str(plain.folder), plain.files
        options += ["--capture=no", "-o", "tmp_path_retention_policy=failed"]
    else:
        root, paths = str(assignment.course.root), [assignment.public / "tests", assignment.secret / "hidden"]
        options += ["-pno:capture", "--assert=plain"]
    options += ["-c", os.devnull, "--rootdir", root, "--confcutdir", root, "--import-mode=importlib"]
    os.chdir(root)  # pytest reads `[` in a path to tests as syntax, so those paths are relative.
    options += [f"--assignment={assignment.public}", *(os.path.relpath(path) for path in paths if path.exists())]
    pytest.main(options, plugins=[plugin, Engine(assignment, zygote, config["control"], plain)])


if __name__ == "__main__":
    main()
