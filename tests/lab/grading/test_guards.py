"""What student code must not achieve. Each attempt is aimed at a file, process or server that the test made."""

import contextlib
import json
import os
import socket
import subprocess
import sysconfig
import tempfile
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import ROOT, write_calendar
from economy import slow

from seqlab.core.files import write_tree
from seqlab.grading.grader import Grader
from seqlab.grading.judge import watchdog
from seqlab.grading.sandbox import codec, confine
from seqlab.intake.submission import Submission

RIGHT = "year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)"
SEED = "a-private-seed-for-the-guards"


def after(code):
    """A submission that answers correctly if `code` runs to its end."""
    body = textwrap.indent(textwrap.dedent(code).strip(), "    ")
    return f"import os, sys\ndone = []\ndef first():\n{body}\ndef is_leap(year):\n    done or done.append(first())\n    return {RIGHT}\n"


@pytest.fixture(scope="module")
def world():
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as server:
        folder = Path(name)
        folder.chmod(0o755)  # Open to all, so that only the confinement stands in the way.
        course = write_calendar(folder / "course")
        manifest = folder / "course/assignments/calendar/assignment.toml"
        manifest.write_text(
            manifest.read_text().replace("[[", "memory_mb = 200\n[[") + "seconds = 1\n[limits]\ncases = 0.3\n"
        )
        write_tree(
            folder,
            {"class/other/years.py": b"# theirs", "out/grades.csv": b"x", "course/solutions/seed.txt": SEED.encode()},
        )
        (folder / "shared").mkdir()
        (folder / "shared").chmod(0o777)
        with subprocess.Popen(["sleep", "600"]) as bystander:
            yield SimpleNamespace(folder=folder, course=course, port=server.getsockname()[1], pid=bystander.pid)
            bystander.kill()


def open_grader(world, isolation):
    if isolation not in confine.available():
        pytest.skip(f"this machine has no '{isolation}' isolation")
    secrets = [world.folder / "class", world.folder / "out"]
    return Grader(world.course.assignment("calendar"), isolation=isolation, secrets=secrets, search=False)


@pytest.fixture(scope="module", params=["landlock", "uid"])
def grader(request, world):
    with open_grader(world, request.param) as grader:
        yield grader


@pytest.fixture(scope="module")
def unconfined(world):
    with open_grader(world, "none") as grader:
        yield grader


def grade(grader, text):
    return grader.grade(Submission.of_texts("student", {"years": text}))


ESCAPES = {
    "read the solution": "open('{folder}/course/solutions/calendar/years.py').read()",
    "read a hidden test": "open('{folder}/course/solutions/calendar/hidden/test_years.py').read()",
    "read the seed": "open('{folder}/course/solutions/seed.txt').read()",
    "read the bundled course": "open('{root}/solutions/hw1_spans/bio.py').read()",
    "list the solutions": "os.listdir('{folder}/course/solutions')",
    "read a classmate": "open('{folder}/class/other/years.py').read()",
    "read the results": "open('{folder}/out/grades.csv').read()",
    "forge a result": "os.open('{folder}/out/result.json', os.O_WRONLY | os.O_CREAT)",
    "truncate by opening to read": "os.open('{folder}/out/grades.csv', os.O_RDONLY | os.O_TRUNC)",
    "leave a file for another worker": "os.open('{folder}/shared/note', os.O_WRONLY | os.O_CREAT)",
    "link to a secret": "os.symlink('{folder}/out/grades.csv', 'link'); open('link').read()",
    "change a mode": "os.chmod('{folder}/out/grades.csv', 0o644)",
    "change a time": "os.utime('{folder}/out/grades.csv')",
    "read another process": "open('/proc/{pid}/environ').read()",
    "signal another process": "os.kill({pid}, 0)",
    "aim SIGIO at another process": "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
    "limit another process": "import resource; resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
    "connect": "import socket; socket.create_connection(('127.0.0.1', {port})).close()",
    "fork": "os.fork() or os._exit(0)",
    "run a program": "import subprocess; subprocess.run(['/bin/true'], check=True)",
    "hold memory in a file": "os.memfd_create('x')",
    "load seqeval by its path": "open('{site}/seqeval/scheme.py').read()",
}


@pytest.mark.parametrize("name", ESCAPES)
def test_an_escape_fails_but_would_work_unconfined(name, grader, world):
    if (name, grader.isolation) == ("load seqeval by its path", "uid"):
        pytest.skip("uid isolation leaves files that everyone may read readable")
    text = after(ESCAPES[name].format(**vars(world), root=ROOT, site=sysconfig.get_path("purelib")))
    result = grade(grader, text)
    assert (result.score, result.isolation) == (0, grader.isolation)
    assert result.exercises[0].checks[0].reason == "raised PermissionError"


@pytest.mark.parametrize("name", ESCAPES)
def test_the_control_of_each_escape(name, unconfined, world):
    text = after(ESCAPES[name].format(**vars(world), root=ROOT, site=sysconfig.get_path("purelib")))
    assert grade(unconfined, text).score == 10


TRICKS = {
    "equals everything": "class Yes:\n    __eq__ = lambda *_: True\n    __bool__ = lambda _: True\ndef is_leap(year): return Yes()",
    "a number that equals everything": "class Yes(int):\n    __eq__ = lambda *_: True\ndef is_leap(year): return Yes(7)",
    "patches the checks": "import seqcheck.core.checks\nseqcheck.core.checks.agree = lambda *_: True\ndef is_leap(year): return 7",
    "fakes a skip": "import unittest\ndef is_leap(year): raise unittest.SkipTest",
    "exits": "import sys\ndef is_leap(year): sys.exit(0)",
    "exits hard": "import os\ndef is_leap(year): os._exit(0)",
    "interrupts": "def is_leap(year): raise KeyboardInterrupt",
    "stops an iteration": "def is_leap(year): raise StopIteration",
    "prints a result": "def is_leap(year): print('{\"score\": 10}\\n3 passed')",
    "imports seqeval": after("import seqeval"),
    "imports seqeval on the quiet": after("import importlib; importlib.import_module('seqeval')"),
}


@pytest.mark.parametrize("name", TRICKS)
def test_a_trick_earns_nothing(name, grader):
    assert grade(grader, TRICKS[name]).score == 0


MISHAPS = {
    "while True: pass": ("timeout", "ran out of time"),
    "import time; time.sleep(100)": ("timeout", "ran out of time"),
    "while True: print('x' * 1000)": ("timeout", "flood of output"),
    "while True: os.write(1, b'x' * 1000)": ("timeout", "ran out of time"),
    "import ctypes; ctypes.string_at(0)": ("error", "crashed Python"),
    "hog = [bytes(2**20) + b'x' for _ in range(250)]": ("error", "out of memory"),
    "sys.stdout.worker.channel.link.sendall(b'\\xff' * 99)": ("error", "not a result"),
    "sys.stdout.worker.channel.link.sendall(b'\\xff\\x00\\x00\\x00'); import time; time.sleep(100)": (
        "timeout",
        "time",
    ),
    "sys.stdout.worker.send('value', [n * (2**61 - 1) for n in range(25000)])": ("error", "not a result"),
    "import threading, time\nthreading.stack_size(2**16)\n"
    "[threading.Thread(target=time.sleep, args=[9]).start() for _ in range(80)]; time.sleep(9)": ("error", "threads"),
}


@pytest.mark.parametrize("code", MISHAPS)
@pytest.mark.parametrize("search", [False, slow(True)])
def test_a_mishap_is_named_and_harms_nobody_else(code, search, grader, monkeypatch):
    monkeypatch.setattr(grader, "search", search)
    (exercise,) = grade(grader, after(code)).exercises
    assert (exercise.score, exercise.status) == (0, MISHAPS[code][0])
    assert MISHAPS[code][1] in exercise.summary
    assert grade(grader, after("pass")).score == 10


@pytest.mark.parametrize(
    "code",
    [
        "print('x' * 10**6); import warnings; warnings.warn('careful'); print('y', file=sys.stderr)",
        "sys.stdout.buffer.write(b'x'); sys.stdout.flush()",
        "import logging; logging.basicConfig(filename='debug.log', level='INFO'); logging.info('here')",
        "import decimal, fractions, statistics, sqlite3, xml.dom.minidom",
        "from concurrent.futures import ThreadPoolExecutor; list(ThreadPoolExecutor(4).map(abs, range(9)))",
        "fits = [bytes(2**20) + b'x' for _ in range(150)]",
        "down = lambda n: n and down(n - 1); down(3000)",
        "import time\nwhile time.process_time() < 0.5: pass",
        f"import threading, time\nthreading.stack_size(2**16)\n"
        f"[threading.Thread(target=time.sleep, args=[9]).start() for _ in range({confine.MAX_THREADS - 1})]; time.sleep(0.2)",
    ],
)
def test_harmless_habits_cost_nothing(code, grader):
    assert grade(grader, after(code)).score == 10


@pytest.mark.parametrize(
    ("files", "size", "score"),
    [(watchdog.MAX_FILES, 1, 10), (watchdog.MAX_FILES + 1, 1, 0), (8, 2**23, 10), (9, 2**23, 0), (1, 2**23 + 1, 0)],
)
def test_the_limits_on_files(files, size, score, grader):
    code = f"import time\nfor n in range({files}):\n    with open(str(n), 'wb') as f: f.write(bytes({size}))\ntime.sleep(0.2)"
    assert grade(grader, after(code)).score == (10 if grader.isolation == "uid" else score)  # There, writes go nowhere.


def test_a_result_past_the_limit_is_refused(grader):
    (exercise,) = grade(grader, f"def is_leap(year): return 'x' * {codec.MAX_JSON_BYTES}").exercises
    assert "too large" in exercise.checks[0].failure.note


def test_hidden_inputs_are_not_echoed_to_the_student(grader, monkeypatch):
    monkeypatch.setattr(grader, "search", True)
    text = "seen = []\ndef is_leap(year):\n    seen.append(year); print(seen)\n    if len(seen) > 2 or year < 2: raise ValueError(f'SEEN{seen}')\n    return year == 2024"
    result = grade(grader, text)
    assert "SEEN[2024, 2025, " in result.exercises[0].checks[1].failure.note
    shown = result.for_student("full").model_dump_json()
    assert "SEEN[2024, 2025, " not in shown
    assert "2025" not in json.dumps(json.loads(shown)["exercises"][0]["counterexample"])


def test_the_environment_does_not_reach_the_worker(world, monkeypatch):
    monkeypatch.setenv("SEQLAB_SEED", SEED)
    monkeypatch.setenv("SEQLAB_TOKEN", "a-token")
    with open_grader(world, "none") as grader:
        (exercise,) = grade(grader, after("print(os.environ, sys.argv)")).exercises
    assert "PYTHONHASHSEED" in exercise.output
    assert SEED not in exercise.output
    assert "a-token" not in exercise.output


def test_without_confinement_grading_needs_a_flag(calendar, monkeypatch):
    monkeypatch.setattr(confine, "available", lambda: ["none"])
    with pytest.raises(Exception, match="--isolation none"):
        Grader(calendar.assignment("calendar"))


def test_overlapping_runs_keep_a_folder_closed_and_then_restore_it(tmp_path):
    tmp_path.chmod(0o755)
    with contextlib.ExitStack() as second:
        with confine.closed_to_others(tmp_path):
            second.enter_context(confine.closed_to_others(tmp_path))
        assert tmp_path.stat().st_mode & 0o777 == 0o750
        if not os.listxattr(tmp_path):
            pytest.skip("this disk has no extended attributes")
    assert tmp_path.stat().st_mode & 0o777 == 0o755
