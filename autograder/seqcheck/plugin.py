"""The pytest plugin: markers, the `student` and `rng` fixtures, and a time limit."""

import sys
import time
from collections.abc import Generator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import pytest

from seqcheck.core.errors import Broken
from seqcheck.core.manifest import MANIFEST
from seqcheck.core.suite import describe, exercise, exercise_of, listed_exercise
from seqcheck.runner.guards import OutOfTime, deep_recursion, time_limit
from seqcheck.runner.session import RUN, GivenFinder, Run
from seqcheck.source.folder import GIVEN, handout_file, read_given_names, read_handout


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("seqcheck")
    group.addoption("--assignment", type=Path, help="the folder with assignment.toml (default: pytest's root)")
    group.addoption("--work", type=Path, action="append", help="a folder or notebook with the work to check")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """The conftest.py of plain tests may import the student's modules, so it must wait until those are on offer."""
    options = early_config.known_args_namespace
    with suppress(Broken):
        options.noconftest |= bool(read_handout(options.assignment or early_config.rootpath).tests)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "exercise(name, weight): the test carries a part of this exercise's points")
    folder = (config.getoption("assignment") or config.rootpath).resolve()
    try:
        manifest = read_handout(folder)
    except Broken as error:
        raise pytest.UsageError(str(error)) from None
    work = [path.resolve() for path in config.getoption("work") or [folder]]
    config.stash[RUN] = Run(folder, manifest, work)
    paths = [folder / "tests"]
    if handout_file(folder, GIVEN).exists():  # In a handout, not in a course.
        sys.meta_path.insert(0, GivenFinder(folder, read_given_names(folder, manifest)))
    else:
        secret = folder.parent.parent / "solutions"
        paths += [folder, folder.parent / "common", secret / folder.name / "hidden", secret / "common"]
    root = config.rootpath  # Plain tests import the helpers beside and above them.
    paths += dict.fromkeys(root / above for file in manifest.test_files for above in Path(file).parents[:-1])
    sys.path[:0] = map(str, paths)


@pytest.hookimpl(trylast=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    run = session.config.stash[RUN]
    if run.manifest.tests:
        session.config.add_cleanup(run.offer_modules())
        session.config.pluginmanager._noconftest = False


def pytest_itemcollected(item: pytest.Item) -> None:
    if (name := listed_exercise(item, item.config.stash[RUN].manifest)) is not None and not exercise_of(item):
        item.add_marker(exercise(name))


@pytest.hookimpl(tryfirst=True)  # Before `-k` drops any, since a test's points depend on the others.
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    run = config.stash[RUN]
    names = list(run.manifest.homes)
    items[:] = [item for item in items if exercise_of(item) not in ["", *run.manifest.skipped]]
    for item in items:
        if exercise_of(item) is None and item.nodeid.partition("::")[0] in run.manifest.test_files:
            raise pytest.UsageError(
                f'The test {item.nodeid} has no exercise. Name one under [tests] in {MANIFEST}, or "" for none.'
            )
        if (name := exercise_of(item)) and name not in names:
            raise pytest.UsageError(
                f"The test {item.nodeid} is for '{name}', which is not an exercise in {MANIFEST}. Delete the test, or "
                "restore the exercise and leave it out with `skip` in seqlab.toml."
            )
    tests = describe(items, run.manifest, run.folder)
    tests.sort(key=lambda test: (names.index(test.exercise), test.hidden))
    run.tests = {test.item.nodeid: test for test in tests}
    items[:] = [test.item for test in tests] + [i for i in items if i.nodeid not in run.tests]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    run = item.config.stash[RUN]
    test = run.tests.get(item.nodeid)
    if test is None or run.loader is None:
        return (yield)
    if test.exercise in run.timed_out:
        raise OutOfTime("it was not run, because an earlier test ran out of time")
    run.loader.get(test.exercise)  # Loading has limits of its own.
    debugging = item.config.getoption("usepdb", False) or item.config.getoption("trace", False)
    seconds, start = run.manifest.exercise(test.exercise).seconds, time.process_time()
    try:
        with deep_recursion(), nullcontext() if debugging else time_limit(seconds, run.spent[test.exercise]):
            return (yield)
    except OutOfTime:
        run.timed_out.add(test.exercise)
        raise
    finally:
        run.spent[test.exercise] += time.process_time() - start


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Any:
    """The student's functions and classes, as attributes."""
    run = request.config.stash[RUN]
    return run.student(run.tests.get(request.node.nodeid))


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Any:
    """A NumPy generator. Only a hidden test that carries points gets one that depends on the private seed."""
    return request.config.stash[RUN].rng(request.node)
