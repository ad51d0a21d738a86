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
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from economy import slow
from term_samples import RIGHT, WRONG, StandIn

from seqlab.cli import main
from seqlab.core.files import write_tree
from seqlab.core.result import read_result
from seqlab.runs.store import locked

HIDDEN = "solutions/calendar/hidden/test_years.py"


def make_class(folder, size):
    """Even students are right. Returns the scores to expect."""
    write_tree(folder, {f"s{n:02}/years.py": (WRONG if n % 2 else RIGHT).encode() for n in range(size)})
    return {f"s{n:02}": 8 if n % 2 else 10 for n in range(size)}


def scores(out):
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: float(row["score"]) if row["score"] else None for row in csv.DictReader(file)}


def start(course, *options):
    command = [sys.executable, "-m", "seqlab", "grade", "calendar", "class", "--out", "out", "--no-search", *options]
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


class Gate:
    """Holds up the hidden suite after a number of runs, so that work is left however fast the machine is."""

    CODE = """
def _pass_the_gate():
    import os, pathlib, time
    gate = pathlib.Path({folder!r})
    (gate / f"run-{{os.getpid()}}-{{time.time_ns()}}").touch()
    while (gate / "shut").exists() and len(list(gate.glob("run-*"))) > 12:
        (gate / f"held-{{os.getpid()}}").touch()
        time.sleep(0.02)
"""

    def __init__(self, course):
        self.folder, suite = course.root.parent / "gate", course.root / HIDDEN
        text = suite.read_text().replace("check(student, 1996)", "check(student, 1996); _pass_the_gate()")
        suite.write_text(text + self.CODE.format(folder=str(self.folder)))

    @contextmanager
    def shut(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        write_tree(self.folder, {"shut": b""})
        try:
            yield
        finally:
            self.open()

    def open(self):
        (self.folder / "shut").unlink(missing_ok=True)

    def held(self):
        return len(list(self.folder.glob("held-*")))


def finished(out):
    return list(out.glob("*/result.json"))


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def command(calendar, monkeypatch, capsys):
    """Runs `seqlab` in this process, from the course's folder."""
    monkeypatch.chdir(calendar.root)
    monkeypatch.delenv("SEQLAB_SEED", raising=False)

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["seqlab", *map(str, args)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return subprocess.CompletedProcess(args, stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def grade(command):
    return lambda *options: command("grade", "calendar", "class", "--out", "out", "--no-search", *options)


@pytest.fixture
def stand_in(monkeypatch):
    return StandIn(monkeypatch)


def test_a_rerun_does_only_what_changed_and_keeps_history(calendar, grade, monkeypatch):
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
    StandIn(monkeypatch)
    monkeypatch.setenv("SEQLAB_SEED", "private")
    private = grade().stdout
    assert "4 graded" in private
    assert "public seed" not in private


@pytest.mark.parametrize(
    "new", ["1 / 0", slow("import pytest; pytest.skip()"), "import os; os._exit(0)", slow("syntax error")]
)
def test_a_broken_suite_is_no_students_zero(new, calendar, grade):
    code, words = (2, "could not be loaded") if new == "syntax error" else (3, "Grader fault")
    make_class(calendar.root / "class", 2)
    (calendar.root / HIDDEN).write_text((calendar.root / HIDDEN).read_text().replace("check(student, 1996)", new))
    run = grade()
    assert (run.returncode, finished(calendar.root / "out")) == (code, [])
    assert words in run.stderr


def test_a_name_that_the_terminal_cannot_show(calendar, seqlab):
    write_tree(calendar.root / "class", {"résumé/years.py": RIGHT.encode()})
    run = seqlab("grade", "calendar", "class", "--out", "out", cwd=calendar.root, env={"PYTHONIOENCODING": "ascii"})
    assert (run.returncode, scores(calendar.root / "out")) == (0, {"résumé": 10})


def test_one_submission_with_a_pass_mark(calendar, command, stand_in):
    make_class(calendar.root / "class", 2)
    one = ["grade", "calendar", "class/s01", "--one", "--out", "out", "--no-search"]
    for mark, code in [(80, 0), (81, 1)]:
        run = command(*one, "--pass-mark", mark)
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
def test_bad_input_gets_one_clear_error(args, message, calendar, command):
    make_class(calendar.root / "class", 1)
    run = command(*args)
    assert run.returncode == 2
    assert message in run.stderr
    assert "Traceback" not in run.stderr


def test_two_runs_on_one_folder(calendar, grade, stand_in):
    make_class(calendar.root / "class", 1)
    (calendar.root / "out").mkdir()
    with locked(calendar.root / "out"):
        assert "Another seqlab command" in grade().stderr
    assert grade().returncode == 0


@pytest.mark.slow
def test_interruptions_lose_nothing_and_leave_nothing(calendar, grade):
    out, rng, gate = calendar.root / "out", random.Random(0), Gate(calendar)
    for kind in (signal.SIGKILL, signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        before = {path: path.read_bytes() for path in finished(out)}
        expected = make_class(calendar.root / "class", len(before) + 16)
        with gate.shut(), start(calendar, "--jobs", "2") as run:
            wait_for(lambda: len(finished(out)) > len(before))  # noqa: B023
            time.sleep(rng.random() / 10)
            family = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(kind)
            gate.open()
            assert "Traceback" not in run.communicate()[0]
        assert run.returncode != 0
        wait_for(lambda: all(map(gone, family)))  # noqa: B023
        assert all(path.read_bytes() == content for path, content in before.items())
        assert all(read_result(path).score == expected[path.parent.name] for path in finished(out))
    assert grade().returncode == 0
    assert scores(out) == expected
    assert not list(out.rglob("*.partial"))


def test_a_worker_that_is_killed_from_outside_costs_nothing(calendar):
    """Every worker waits for a file in its own folder. The first is killed in place of getting it."""
    manifest = calendar.root / "assignments/calendar/assignment.toml"
    manifest.write_text(manifest.read_text() + "seconds = 120\n")
    wait = "    open(f'here-{os.getpid()}', 'w').close()\n    while not os.path.exists('go'): time.sleep(0.02)\n"
    write_tree(
        calendar.root, {"class/right/years.py": ("import os, time\n" + RIGHT.replace(":\n", f":\n{wait}")).encode()}
    )
    killed = []

    def attend():
        for process in psutil.Process(run.pid).children(recursive=True):
            with suppress(psutil.Error, OSError):
                folder = Path(process.cwd())
                if process in killed or not (folder / f"here-{process.pid}").exists():
                    continue
                if killed:
                    (folder / "go").touch()
                else:
                    process.kill()
                    killed.append(process)
        return run.poll() is not None

    with start(calendar) as run:
        wait_for(attend)
    assert len(killed) == 1
    assert scores(calendar.root / "out") == {"right": 10}


def test_a_full_disk(calendar, grade, stand_in):
    out = calendar.root / "out"
    out.mkdir()
    make_class(calendar.root / "class", 1)
    if not shutil.which("mount") or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=9m", "tmpfs", out]).returncode:
        pytest.skip("needs the right to mount a small disk")
    try:
        assert grade().returncode == 0
        expected = make_class(calendar.root / "class", 8)
        subprocess.run(["mount", "-o", f"remount,size={shutil.disk_usage(out).used + 1}", out], check=True)
        run = grade()
        assert run.returncode == 3
        assert "No space left" in run.stderr
        assert 0 < len([read_result(path) for path in finished(out)]) < 8
        subprocess.run(["mount", "-o", "remount,size=9m", out], check=True)
        assert "unchanged" in grade().stdout
        assert scores(out) == expected
    finally:
        subprocess.run(["umount", out], check=True)


@pytest.fixture
def one_core():
    if not hasattr(os, "sched_setaffinity"):
        pytest.skip("needs a system that can keep a process to one core")
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


@pytest.mark.slow
def test_a_busy_machine_fails_nobody(calendar, grade, one_core):
    """Each computes for a quarter of its second, and with eight on one core waits for longer than the whole."""
    manifest = calendar.root / "assignments/calendar/assignment.toml"
    manifest.write_text(manifest.read_text() + "seconds = 1\n")
    text = "import time\n" + RIGHT.replace(":\n", ":\n    while time.process_time() < 0.25: pass\n")
    write_tree(calendar.root / "class", {f"s{n}/years.py": text.encode() for n in range(8)})
    assert grade("--jobs", 8).returncode == 0
    assert list(scores(calendar.root / "out").values()) == [10] * 8


def test_a_cluster_loses_a_worker_and_no_result_and_leaves_no_scratch_folder(calendar, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    expected, gate = make_class(calendar.root / "class", 16), Gate(calendar)
    theirs, ours = tmp_path / "temporary-there", tmp_path / "temporary-here"
    theirs.mkdir()
    ours.mkdir()
    monkeypatch.setenv("TMPDIR", str(theirs))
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
        monkeypatch.setenv("TMPDIR", str(ours))
        before = set(calendar.root.iterdir())
        with gate.shut(), start(calendar, "--scheduler", address) as run:
            wait_for(lambda: gate.held() == len(workers))
            workers[0].kill()
            gate.open()
            assert run.communicate()[0].count("16 graded") == 1
        assert run.returncode == 0
        assert not list(tmp_path.glob("disk2/**/solutions")) and not list(ours.iterdir())
        wait_for(lambda: {path.name for path in theirs.iterdir()} <= {"dask-scratch-space"})  # The scheduler's own.
        assert {path.name for path in set(calendar.root.iterdir()) - before} == {"out", ".term.json"}
    assert scores(calendar.root / "out") == expected


def test_help_does_not_import_torch():
    run = subprocess.run([sys.executable, "-X", "importtime", "-m", "seqlab", "--help"], capture_output=True, text=True)
    assert "grade" in run.stdout
    assert "typer" in run.stderr
    assert "torch" not in run.stderr
