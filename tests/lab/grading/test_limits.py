"""Limits of docs/reference.md from both sides. The guards and the codec try the rest."""

import shutil
from types import SimpleNamespace

import pytest
from conftest import write_calendar
from economy import without_search

from seqlab.core.errors import GraderFault
from seqlab.grading.grader import Grader
from seqlab.grading.judge.server import JUDGE_MEMORY_MB
from seqlab.grading.judge.watchdog import ensure_room
from seqlab.grading.sandbox.worker import MAX_OUTPUT
from seqlab.intake.submission import Submission


def leap(first="pass"):
    return f"def is_leap(year):\n    {first}\n    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)\n"


def grade(grader, text):
    return grader.grade(Submission.of_texts("student", {"years": text}))


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with Grader.for_own_code(write_calendar(tmp_path_factory.mktemp("course")).assignment("calendar")) as grader:
        yield without_search(grader)


@pytest.mark.parametrize(("count", "reason"), [(55, ""), (64, "raised OSError")])
def test_open_files(count, reason, grader):
    (exercise,) = grade(grader, leap(f"held = [open('/dev/null') for _ in range({count})]")).exercises
    assert exercise.checks[0].reason == reason


@pytest.mark.parametrize(("depth", "reason"), [(9_950, ""), (10_000, "raised RecursionError")])
def test_recursion(depth, reason, grader):
    (exercise,) = grade(grader, leap(f"down = lambda n: n and down(n - 1); down({depth})")).exercises
    assert exercise.checks[0].reason == reason


@pytest.mark.parametrize("size", [MAX_OUTPUT, MAX_OUTPUT + 1])
def test_printed_output(size, grader):
    (exercise,) = grade(grader, leap(f"year == 2025 and print(end='x' * {size - 1} + '!')")).exercises
    assert (exercise.score, len(exercise.output)) == (10, MAX_OUTPUT)
    assert exercise.output.endswith("!") == (size == MAX_OUTPUT)


@pytest.mark.parametrize(("crashes", "kept"), [(3, True), (4, False)])
def test_statements_that_had_to_be_stopped(crashes, kept, grader):
    result = grade(grader, "import os\n" + "os._exit(0)\n" * crashes + f"abs(1)\n{leap()}")
    assert (result.score, "left out" not in " ".join(result.notices)) == (10, kept)


@pytest.mark.parametrize(("crashes", "status"), [(11, "passed"), (12, "error")])
def test_stops_before_a_file_is_given_up(crashes, status, grader):
    (exercise,) = grade(grader, "import os\n" + "x = os._exit(0)\n" * crashes + leap()).exercises
    assert exercise.status == status


def with_a_test_that_does(code, calendar):
    path = calendar.root / "solutions/calendar/hidden/test_years.py"
    path.write_text(f"{path.read_text()}\n@exercise('is_leap')\ndef test_costly(student):\n    'Costly'\n    {code}\n")
    with Grader.for_own_code(calendar.assignment("calendar")) as grader:
        return grade(grader, leap())


def test_memory_of_a_judge(calendar):
    """The pages are reserved and never touched."""
    reserve = "__import__('mmap').mmap(-1, {} * 2**20).close()"
    assert with_a_test_that_does(reserve.format(JUDGE_MEMORY_MB - 100), calendar).score == 10
    with pytest.raises(GraderFault):
        with_a_test_that_does(reserve.format(JUDGE_MEMORY_MB + 1), calendar)


def test_a_full_disk_is_a_fault_and_a_false_claim_of_one_is_not(grader, tmp_path, monkeypatch):
    assert grade(grader, leap("raise OSError(28, 'No space left on device')")).score == 0
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=2**20))
    ensure_room(tmp_path)
    for folder, refused in [(tmp_path, True), (tmp_path / "cannot-be-written", False)]:
        with pytest.raises(GraderFault, match="is full"):
            ensure_room(folder, refused)
