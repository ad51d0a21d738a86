"""Grade one class, and compare the processor time with the floor: every submission's suite run in one warm process.

The floor runs the visible and hidden tests through pytest, collected once, with no confinement and no feedback. seqlab
is warm too. It searches for no faulty line, but still gives second chances, examples and hints. They take turns,
submission by submission.
"""

import argparse
import io
import os
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import pytest
import set_only
from classes import mixed_class
from clock import cpu_seconds

from seqcheck import plugin
from seqcheck.runner.session import RUN
from seqlab.cli.demo import write_class
from seqlab.course.folder import Course
from seqlab.course.settings import NO_LADDER
from seqlab.grading.grader import Grader
from seqlab.intake.submission import Submission


class Turns:
    """A pytest plugin that takes the place of the test loop."""

    def __init__(self, grader: Grader, students: dict[str, dict[str, str]], folder: Path) -> None:
        self.grader, self.students, self.folder = grader, students, folder
        self.seconds: dict[str, list[float]] = {}  # The floor's and seqlab's, by the kind of student.

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.directly(session, self.grader.assignment.secret)
        self.grader.grade(Submission.of_texts("warm-up", self.grader.assignment.reference))
        for student, modules in self.students.items():
            totals = self.seconds.setdefault(student.partition("-")[0], [0.0, 0.0])
            totals[0] += self.directly(session, self.folder / student)
            start = cpu_seconds()
            self.grader.grade(Submission.of_texts(student, modules))
            totals[1] += cpu_seconds() - start
        return True

    def directly(self, session: pytest.Session, work: Path) -> float:
        run, start = session.config.stash[RUN], time.process_time()
        run.work, run.loader = [work], None
        run.timed_out.clear()
        run.spent.clear()
        with redirect_stdout(io.StringIO()):
            for item in session.items:
                item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        return time.process_time() - start

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport:
        """The floor formats no traceback."""
        return pytest.TestReport(item.nodeid, item.location, {}, "passed", None, call.when)  # type: ignore[arg-type]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hw", help="hw1_spans or hw4_crf")
    parser.add_argument("--size", type=int, default=60)
    args = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assignment = Course.bundled().assignment(args.hw)
    students = mixed_class(assignment, args.size)
    options = ["-pno:terminal", "-pno:cacheprovider", "-pno:logging", "-s", "--import-mode=importlib", "-c", os.devnull]
    options += [f"--rootdir={assignment.course.root}", f"--assignment={assignment.public}"]
    with tempfile.TemporaryDirectory() as folder, Grader(assignment, search=False) as grader:
        grader.near_miss = NO_LADDER
        write_class(Path(folder), students)
        turns = Turns(grader, students, Path(folder))
        suites = [str(assignment.public / "tests"), str(assignment.secret / "hidden")]
        pytest.main([*options, *suites], [plugin, set_only, turns])
    whole = [sum(column) for column in zip(*turns.seconds.values())]
    for kind, (floor, ours) in (turns.seconds | {"the class": whole}).items():
        print(f"{kind:10}  floor {floor:5.1f} s  seqlab {ours:5.1f} s  {ours / floor:.2f} times")


if __name__ == "__main__":
    main()
