"""What `run_autograder` starts: grading one submission, with a valid `results.json` at every moment."""

import json
import signal
import sys
import traceback
from pathlib import Path

from seqlab.core.files import write_atomically
from seqlab.core.result import Result
from seqlab.course.folder import Course
from seqlab.grading.grader import Grader
from seqlab.intake.entries import read_one
from seqlab.platforms.gradescope.memory import worker_budget
from seqlab.platforms.gradescope.results import gradescope_results

_STOPPED = "Grading stopped early. These are the points earned until then. Tell the course staff."
_OUT_OF_TIME = (
    "Grading reached the time limit. These are the points earned until then. "
    "Look for an endless loop or very slow code, and submit again."
)
_FAULT = "The autograder itself failed, so this is not your grade: it has only the points until then. Tell the staff."


class _OutOfTime(BaseException):
    pass


def _out_of_time(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise _OutOfTime


def run(root: Path, name: str) -> int:
    assignment = Course(root / "source" / "course").assignment(name)
    latest: Result | None = None

    def report(result: Result | None, unfinished: str = _STOPPED) -> None:
        nonlocal latest
        latest = result
        view = gradescope_results(result, assignment.course.settings, unfinished)
        write_atomically(root / "results" / "results.json", json.dumps(view, allow_nan=False, indent=1))

    closed = [root / part for part in ("source", "results", "submission", "submission_metadata.json")]
    closed = [path for path in closed if path.exists()]
    report(None)
    signal.signal(signal.SIGTERM, _out_of_time)
    unfinished = _FAULT
    try:
        submission = read_one(root / "submission", assignment)
        budget = worker_budget(assignment, submission)
        with Grader(assignment, isolation="uid", secrets=closed, memory_mb=budget) as grader:
            report(grader.grade(submission, progress=report), "")
            unfinished = ""
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
    except _OutOfTime:
        unfinished = unfinished and _OUT_OF_TIME
    except Exception:
        traceback.print_exc()
    report(latest, unfinished)
    if latest:
        print(latest.model_dump_json(indent=1))  # Only staff see what is printed.
    return 3 if unfinished == _FAULT else 0


if __name__ == "__main__":
    sys.exit(run(Path(sys.argv[1]).resolve(), sys.argv[2]))
