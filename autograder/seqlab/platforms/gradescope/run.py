"""What `run_autograder` starts: grading one submission, with a valid `results.json` at every moment."""

import json
import signal
import sys
import traceback
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from seqcheck.core.manifest import import_names, package_names
from seqcheck.source.imports import find_imports, top_of
from seqlab.core.files import write_atomically
from seqlab.core.result import Result
from seqlab.course.folder import Assignment, Course
from seqlab.course.settings import NO_LADDER, Settings
from seqlab.grading.grader import Grader
from seqlab.intake.entries import read_one
from seqlab.intake.submission import Submission
from seqlab.integrity.definitions import without_comments
from seqlab.platforms.gradescope.ration import Ration, read_ration
from seqlab.platforms.gradescope.results import gradescope_results
from seqlab.reports.listing import Code, code_of

# What the grader's processes and Gradescope's own take. benchmarks/gradescope_limits.py shows whether it is enough.
_RESERVED_MB, _RESERVED_WITH_TORCH_MB = 300, 560
_BUFFERS_MB = 48  # What a compiled library reserves as it loads, and hardly touches.
_METADATA = "submission_metadata.json"
_STOPPED = "Grading stopped early. These are the points earned until then. Tell the course staff."
_OUT_OF_TIME = (
    "Grading reached the time limit. These are the points earned until then. "
    "Look for an endless loop or very slow code, and submit again."
)
_FAULT = "The autograder itself failed, so this is not your grade: it has only the points until then. Tell the staff."
_NO_HISTORY = "Your earlier submissions could not be counted, so hidden results are not shown. Tell the course staff."


def worker_budget(assignment: Assignment, submission: Submission) -> int:
    """MB of address space for student code, so that it meets a MemoryError before the container runs out."""
    manifest = assignment.manifest
    reserved = _RESERVED_WITH_TORCH_MB if "torch" in package_names(manifest.requires) else _RESERVED_MB
    room = assignment.course.settings.gradescope.memory_mb - reserved
    # A library that the worker loads itself takes addresses for its files, but not that much memory.
    texts = {without_comments(source.text) for source in submission.modules.values()}
    imported = {top_of(found.module) for text in texts for found in find_imports(text)}
    loaded = [name for name in package_names(manifest.allows) if import_names([name])[0] in imported]
    return min(manifest.memory_mb, room + sum(map(_mapped_mb, loaded)))


def _mapped_mb(package: str) -> int:
    try:
        size = sum(file.size or 0 for file in metadata.files(package) or [] if ".so" in file.suffixes)
    except metadata.PackageNotFoundError:
        return 0
    return size and size // 2**20 + _BUFFERS_MB


class _OutOfTime(BaseException):
    pass


def _out_of_time(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise _OutOfTime


@dataclass
class _Reporter:
    """Keeps `results.json` up to date."""

    path: Path
    settings: Settings
    ration: Ration | None = None
    notice: str = ""
    latest: Result | None = None
    visible_run: Result | None = None
    code: Code | None = None

    def ration_by(self, metadata: Path, per_day: int) -> None:
        # Gradescope shows the total beside "hidden" entries, so that setting would not keep the ration.
        until_due = self.settings.gradescope.hidden in ("visible", "after_due_date")
        self.settings = _with_hidden(self.settings, "after_due_date" if until_due else "after_published")
        try:
            ration = read_ration(metadata, per_day)
        except (OSError, ValueError):
            traceback.print_exc()
            self.notice = _NO_HISTORY
        else:
            self.ration = None if until_due and ration.is_late else ration

    @property
    def conceals(self) -> bool:
        return not self.ration.allows if self.ration else self.settings.gradescope.hidden != "visible"

    def report(self, result: Result | None, unfinished: str = _STOPPED) -> None:
        self.latest = result
        settings, notice, ledger = self.settings, self.notice, {}
        if self.ration:
            # What does not count shows nothing hidden, so that no fault gives a look for free.
            counts = result is not None and result.status == "graded" and unfinished in ("", _OUT_OF_TIME)
            settings = _with_hidden(settings, "visible") if counts and self.ration.allows else settings
            notice, ledger = self.ration.notice(counts, settings.timezone), self.ration.ledger(counts)
        view = gradescope_results(result, settings, unfinished, self.visible_run, self.code)
        view["output"] = "\n".join(filter(None, [notice, view["output"]]))
        view["extra_data"] |= ledger
        write_atomically(self.path, json.dumps(view, allow_nan=False, indent=1))


def _with_hidden(settings: Settings, visibility: str) -> Settings:
    return settings.model_copy(update={"gradescope": settings.gradescope.model_copy(update={"hidden": visibility})})


def _without_hidden_tests(grader: Grader, submission: Submission) -> Result:
    """Hidden verdicts decide caps, stand-ins and wording. So what shows at once comes from a run that has none."""
    grader.with_hidden, grader.search, grader.near_miss = False, False, NO_LADDER
    return grader.grade(submission)


def run(root: Path, name: str) -> int:
    assignment = Course(root / "source" / "course").assignment(name)
    reporter = _Reporter(root / "results" / "results.json", assignment.course.settings)
    if hidden_per_day := assignment.course.settings.gradescope.hidden_per_day:
        reporter.ration_by(root / _METADATA, hidden_per_day)
    closed = [root / part for part in ("source", "results", "submission", _METADATA)]
    closed = [path for path in closed if path.exists()]
    reporter.report(None)
    signal.signal(signal.SIGTERM, _out_of_time)
    unfinished = _FAULT
    try:
        submission = read_one(root / "submission", assignment)
        reporter.code = code_of(submission)
        budget = worker_budget(assignment, submission)
        with Grader(assignment, isolation="uid", secrets=closed, memory_mb=budget) as grader:
            reporter.report(result := grader.grade(submission, progress=reporter.report), "")
            unfinished = ""
            if reporter.conceals and any(exercise.status != "passed" for exercise in result.exercises):
                reporter.visible_run = _without_hidden_tests(grader, submission)
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
    except _OutOfTime:
        unfinished = unfinished and _OUT_OF_TIME
    except Exception:
        traceback.print_exc()
    reporter.report(reporter.latest, unfinished)
    if reporter.latest:
        print(reporter.latest.model_dump_json(indent=1))  # Only staff see what is printed.
    return 3 if unfinished == _FAULT else 0


if __name__ == "__main__":
    sys.exit(run(Path(sys.argv[1]).resolve(), sys.argv[2]))
