"""Grade one class three ways in one run. `class_floor.py` compares seqlab with the least that grading can cost.

seqlab runs as a command, from a cold start, with the visible tests as well. It is timed with default settings,
and once more with no search for faults, which takes `--no-search` and `near_miss = false`. Cold pytest runs only
the hidden suite, in a process per submission, as many at once. Stock nbgrader, which has no parallel mode, executes a
notebook per submission whose test cells run that suite in the kernel.
seqlab and pytest take turns, since a shared machine changes its pace, and their times are means over the rounds.
Any student to whom nbgrader gives other hidden points than seqlab is listed.
"""

import argparse
import ast
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
from classes import mixed_class

from seqlab.cli.demo import write_class
from seqlab.core.result import read_result
from seqlab.course.folder import Assignment, Course

RUN_SUITE = """
import collections, contextlib, io, pytest, sys
from seqcheck import plugin
earned = collections.Counter()
class InKernel:
    def pytest_sessionstart(self, session):
        self.run = session.config.stash[plugin.RUN]
        self.run.student = lambda test=None: sys.modules["__main__"]
    def pytest_runtest_logreport(self, report):
        if report.when == "call" and report.passed:
            earned[self.run.tests[report.nodeid].exercise] += self.run.tests[report.nodeid].points
with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
    pytest.main({options!r}, plugins=[InKernel()])
"""


def pytest_options(assignment: Assignment) -> list[str]:
    quiet = ["-q", "--tb=no", "-pno:cacheprovider", "-pseqcheck.plugin", "--import-mode=importlib", "-c", os.devnull]
    return [
        *quiet,
        "-pset_only",
        f"--rootdir={assignment.course.root}",
        f"--assignment={assignment.public}",
        str(assignment.secret / "hidden"),
    ]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run(*command: object, cwd: Path | None = None, allowed: tuple[int, ...] = (0,)) -> int:
    done = subprocess.run([sys.executable, "-m", *map(str, command)], cwd=cwd, capture_output=True, text=True)
    if done.returncode not in allowed:
        sys.exit(done.stdout + done.stderr)
    return done.returncode


def write_notebook(path: Path, assignment: Assignment, modules: dict[str, str]) -> None:
    def cell(name: str, source: str, **kind: Any) -> Any:
        flags = {
            "schema_version": 3,
            "grade_id": name,
            "grade": False,
            "solution": False,
            "locked": True,
            "task": False,
        }
        return nbformat.v4.new_code_cell(source, metadata={"nbgrader": flags | kind})

    cells = [cell("names", f"import sys\nsys.modules.update(dict.fromkeys({list(modules)}, sys.modules['__main__']))")]
    for name, text in modules.items():
        body = [node for node in ast.parse(text).body if getattr(node, "module", None) not in modules]
        cells.append(cell(f"answer-{name}", "\n".join(map(ast.unparse, body)), solution=True, locked=False))
    cells.append(cell("suite", RUN_SUITE.format(options=pytest_options(assignment))))
    for exercise in assignment.manifest.exercises:
        cells.append(
            cell(exercise.name, f"round(float(earned[{exercise.name!r}]), 6)", grade=True, points=exercise.points)
        )
    path.parent.mkdir(parents=True)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def with_nbgrader(
    assignment: Assignment, students: dict[str, dict[str, str]], folder: Path
) -> tuple[float, dict[str, float]]:
    from nbgrader.api import Gradebook

    write_notebook(folder / "source/hw/hw.ipynb", assignment, assignment.stubs)
    for student, modules in students.items():
        write_notebook(folder / "submitted" / student / "hw/hw.ipynb", assignment, modules)
    (folder / "nbgrader_config.py").write_text("c = get_config()\nc.CourseDirectory.course_id = 'benchmark'\n")
    run("nbgrader", "generate_assignment", "hw", cwd=folder)
    taken = seconds(lambda: run("nbgrader", "autograde", "hw", cwd=folder))
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}", "benchmark") as book:
        return taken, {student: book.find_submission("hw", student).score for student in students}


def compare(
    assignment: Assignment, students: dict[str, dict[str, str]], jobs: int, rounds: int, folder: Path
) -> dict[str, float]:
    source, out = folder / "class", folder / "out"
    write_class(source, students)

    course = folder / "no-near-misses"
    for side in ("assignments", "solutions"):
        shutil.copytree(assignment.course.root / side, course / side)
    (course / "seqlab.toml").write_text("format = 1\nnear_miss = false\n")

    def with_seqlab(*options: object) -> float:
        shutil.rmtree(out, ignore_errors=True)
        return seconds(lambda: run("seqlab", "grade", assignment.name, source, "--out", out, "--jobs", jobs, *options))

    def cold(student: str) -> None:
        allowed = (0,) if student.startswith("right") else (0, 1)
        run("pytest", *pytest_options(assignment), f"--work={source / student}", allowed=allowed)

    unsearched = with_seqlab("--course", course, "--no-search")
    with ThreadPoolExecutor(jobs) as pool:
        pairs = [
            (with_seqlab("--course", assignment.course.root), seconds(lambda: list(pool.map(cold, students))))
            for _ in range(rounds)
        ]
    print("pytest / seqlab in each round:", *(f"{second / first:.2f}" for first, second in pairs), flush=True)
    ours, plain = map(statistics.mean, zip(*pairs))
    results = {student: read_result(out / student / "result.json") for student in students}
    stock, scores = with_nbgrader(assignment, students, folder / "nbgrader")
    for student, result in results.items():
        if not any(exercise.replaced for exercise in result.exercises):  # Only seqlab charges a bug once.
            hidden = sum(c.points for e in result.exercises for c in e.checks if c.hidden and c.passed)
            if abs(hidden - scores[student]) > 0.01:
                print(f"{student}: {hidden:g} hidden points from seqlab, but {scores[student]:g} from nbgrader")
    figures = {"seqlab s": ours, "without the search s": unsearched, "cold pytest s": plain, "nbgrader s": stock}
    return figures | {"pytest / seqlab": plain / ours, "nbgrader / seqlab": stock / ours}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hw", help="hw1_spans or hw4_crf")
    parser.add_argument("--size", type=int, default=60)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--without", default="", metavar="STYLE", help="an alternative that no student uses")
    args = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent)  # For `set_only`.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # nbgrader runs alembic.
    assignment = Course.bundled().assignment(args.hw)
    students = mixed_class(assignment, args.size, args.without)
    with tempfile.TemporaryDirectory() as folder:
        figures = compare(assignment, students, args.jobs, args.rounds, Path(folder))
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}, indent=1))


if __name__ == "__main__":
    main()
