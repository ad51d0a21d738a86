"""`seqlab grade` as a whole: reruns, faults, and a cluster."""

import csv
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import psutil
import pytest

from seqlab.core.files import write_tree
from seqlab.core.result import read_result
from seqlab.runs.store import open_store

RIGHT = "def is_leap(year):\n    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)\n"
WRONG = "def is_leap(year):\n    return year % 4 == 0\n"
HIDDEN = "solutions/calendar/hidden/test_years.py"


def make_class(folder, size, pause=0.0):
    """Even students are right. Returns the scores to expect."""
    slow = f"import time; time.sleep({pause})\n"
    write_tree(folder, {f"s{n:02}/years.py": (slow + (WRONG if n % 2 else RIGHT)).encode() for n in range(size)})
    return {f"s{n:02}": 8 if n % 2 else 10 for n in range(size)}


def scores(out):
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: float(row["score"]) if row["score"] else None for row in csv.DictReader(file)}


def start(course, *options):
    command = [sys.executable, "-m", "seqlab", "grade", "calendar", "class", "--out", "out", *options]
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would hand on "ignore".
    try:
        return subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    finally:
        signal.signal(signal.SIGINT, before)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def finished(out):
    return list(out.glob("*/result.json"))


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def grade(calendar, seqlab):
    return lambda *options, **more: seqlab(
        "grade", "calendar", "class", "--out", "out", *options, cwd=calendar.root, **more
    )


def test_a_rerun_does_only_what_changed_and_keeps_history(calendar, grade):
    root = calendar.root
    expected = make_class(root / "class", 4)
    first = grade()
    assert "public seed" in first.stdout
    assert scores(root / "out") == expected
    assert "0 graded, 4 unchanged" in grade("--feedback", "points").stdout
    assert "1900" not in (root / "out/s01/feedback.html").read_text()
    (root / "class/s01/years.py").write_text(RIGHT)
    assert "1 graded, 3 unchanged" in grade().stdout
    assert "1900" in (root / "out/s03/feedback.html").read_text()
    (root / HIDDEN).write_text((root / HIDDEN).read_text().replace("weight=3", "weight=1"))
    regrade = grade().stdout
    assert "4 graded" in regrade
    assert [line for line in regrade.splitlines() if "->" in line] == ["  s03: 8 -> 6"]
    assert read_result(root / "out/s03/history/result-1.json").score == 8
    private = grade(env={"SEQLAB_SEED": "private"}).stdout
    assert "4 graded" in private
    assert "public seed" not in private


@pytest.mark.parametrize("new", ["1 / 0", "import pytest; pytest.skip()", "import os; os._exit(0)", "syntax error"])
def test_a_broken_suite_is_no_students_zero(new, calendar, grade):
    make_class(calendar.root / "class", 2)
    (calendar.root / HIDDEN).write_text((calendar.root / HIDDEN).read_text().replace("check(student, 1996)", new))
    run = grade()
    assert (run.returncode, finished(calendar.root / "out")) == (3, [])
    assert "Grader fault" in run.stderr


def test_a_name_that_the_terminal_cannot_show(calendar, seqlab):
    write_tree(calendar.root / "class", {"résumé/years.py": RIGHT.encode()})
    run = seqlab("grade", "calendar", "class", "--out", "out", cwd=calendar.root, env={"PYTHONIOENCODING": "ascii"})
    assert (run.returncode, scores(calendar.root / "out")) == (0, {"résumé": 10})


def test_one_submission_with_a_pass_mark(calendar, seqlab):
    make_class(calendar.root / "class", 2)
    for mark, code in [(80, 0), (81, 1)]:
        run = seqlab("grade", "calendar", "class/s01", "--one", "--out", "out", "--pass-mark", mark, cwd=calendar.root)
        assert run.returncode == code


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["grade", "nothing", "class", "--out", "out"], "It has: calendar"),
        (["grade", "calendar", "nowhere", "--out", "out"], "There is no nowhere"),
        (["grade", "calendar", "class", "--out", "class/out"], "inside the class folder"),
        (["grade", "calendar", "class", "--out", "seqlab.toml"], "seqlab.toml"),
        (["grade", "calendar", "class", "--out", "out", "--course", "class"], "There is no seqlab.toml"),
        (["init", "class"], "not an empty folder"),
        (["release", "calendar", "--out", "assignments"], "part of the course"),
    ],
)
def test_bad_input_gets_one_clear_error(args, message, calendar, seqlab):
    make_class(calendar.root / "class", 1)
    run = seqlab(*args, cwd=calendar.root)
    assert run.returncode == 2
    assert message in run.stderr
    assert "Traceback" not in run.stderr


def test_two_runs_on_one_folder(calendar, grade):
    make_class(calendar.root / "class", 1)
    with open_store(calendar.root / "out", "calendar", "full"):
        assert "Another 'seqlab grade'" in grade().stderr
    assert grade().returncode == 0


@pytest.mark.slow
def test_interruptions_lose_nothing_and_leave_nothing(calendar, grade):
    out, rng = calendar.root / "out", random.Random(0)
    for kind in (signal.SIGKILL, signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        before = {path: path.read_bytes() for path in finished(out)}
        expected = make_class(calendar.root / "class", len(before) + 16, pause=0.2)  # Always some work to interrupt.
        with start(calendar, "--jobs", "2") as run:
            wait_for(lambda: len(finished(out)) > len(before))  # noqa: B023
            time.sleep(rng.random() / 10)
            family = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(kind)
            assert "Traceback" not in run.communicate()[0]
        assert run.returncode != 0
        wait_for(lambda: all(map(gone, family)))  # noqa: B023
        assert all(path.read_bytes() == content for path, content in before.items())
        assert all(read_result(path).score == expected[path.parent.name] for path in finished(out))
    assert grade().returncode == 0
    assert scores(out) == expected
    assert not list(out.rglob("*.partial"))


def test_a_worker_that_is_killed_from_outside_costs_nothing(calendar):
    write_tree(
        calendar.root,
        {
            "class/right/years.py": RIGHT.replace(
                ":\n", ":\n    if year == 2024: open('here', 'w'); __import__('time').sleep(1)\n"
            ).encode()
        },
    )

    def busy_workers():
        with suppress(psutil.Error, OSError):
            return [p for p in psutil.Process(run.pid).children(recursive=True) if "here" in os.listdir(p.cwd())]  # noqa: PTH208

    with start(calendar) as run:
        wait_for(busy_workers)
        for worker in busy_workers() or []:
            worker.kill()
        run.communicate()
    assert scores(calendar.root / "out") == {"right": 10}


def test_a_full_disk(calendar, grade):
    out = calendar.root / "out"
    out.mkdir()
    expected = make_class(calendar.root / "class", 12)
    if (
        not shutil.which("mount")
        or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100k", "tmpfs", out]).returncode
    ):
        pytest.skip("needs the right to mount a small disk")
    try:
        run = grade()
        assert run.returncode == 3
        assert "No space left" in run.stderr
        assert 0 < len([read_result(path) for path in finished(out)]) < 12
        subprocess.run(["mount", "-o", "remount,size=9m", out], check=True)
        assert "unchanged" in grade().stdout
        assert scores(out) == expected
    finally:
        subprocess.run(["umount", out], check=True)


def test_a_busy_machine_fails_nobody(calendar, grade):
    """Each needs half of its second, and at eight jobs waits for much longer than that."""
    manifest = calendar.root / "assignments/calendar/assignment.toml"
    manifest.write_text(manifest.read_text() + "seconds = 1\n")
    text = "import time\n" + RIGHT.replace(":\n", ":\n    while time.process_time() < 0.5: pass\n")
    write_tree(calendar.root / "class", {f"s{n}/years.py": text.encode() for n in range(8)})
    assert grade("--jobs", 8).returncode == 0
    assert list(scores(calendar.root / "out").values()) == [10] * 8


def test_a_cluster_that_loses_a_worker(calendar, tmp_path):
    distributed = pytest.importorskip("distributed")
    expected = make_class(calendar.root / "class", 16, pause=0.1)
    local = ["--host", "127.0.0.1", "--no-dashboard"]
    with ExitStack() as stack:

        def dask(program, *args):
            command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *args, *local]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        info = tmp_path / "scheduler.json"
        dask("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", info)
        wait_for(lambda: info.exists() and info.read_text().endswith("}"))
        address = json.loads(info.read_text())["address"]
        workers = [
            dask("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", f"disk{n}") for n in (1, 2)
        ]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        with start(calendar, "--scheduler", address) as run:
            wait_for(lambda: len(finished(calendar.root / "out")) >= 3)
            workers[0].kill()
            assert run.communicate()[0].count("16 graded") == 1
        assert run.returncode == 0
        assert not list(tmp_path.glob("disk2/**/solutions"))
    assert scores(calendar.root / "out") == expected


def test_help_does_not_import_torch():
    run = subprocess.run([sys.executable, "-X", "importtime", "-m", "seqlab", "--help"], capture_output=True, text=True)
    assert "grade" in run.stdout
    assert "typer" in run.stderr
    assert "torch" not in run.stderr
