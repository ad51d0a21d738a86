"""Grading on a Dask cluster. The course travels with the work, so no disk is shared."""

import tempfile
import threading
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self, cast

from distributed import Client, Worker, WorkerPlugin, get_worker

from seqlab.core.errors import GraderFault, UserError
from seqlab.core.files import write_tree
from seqlab.core.result import Result
from seqlab.course.folder import Assignment, Course
from seqlab.grading.grader import Grader
from seqlab.intake.submission import Submission
from seqlab.marks.adjustments import TestName
from seqlab.runs.keys import tool_key

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


class ClusterGrader:
    def __init__(
        self, assignment: Assignment, address: str, isolation: str, voided: frozenset[TestName], search: bool
    ) -> None:
        try:
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(f"No Dask scheduler answers at {address}: {error}") from None
        try:
            self.client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except Exception:
            self.client.close()
            raise UserError(f"The scheduler at {address} has had no workers for {WORKER_SECONDS} seconds.") from None
        self.slots = sum(self.client.nthreads().values())
        self.plugin, self.is_started = _WarmGrader(assignment, isolation, voided, search), False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(Exception):  # The cluster may be gone, or may never have had the plugin.
            self.client.unregister_worker_plugin(self.plugin.name)
        self.client.close()

    def start(self) -> None:
        """The scheduler gives the plugin to workers that join later, too."""
        try:
            if not self.is_started:
                self.client.register_plugin(self.plugin)
                self.is_started = True
        except Exception as error:
            raise _fault(error) from None

    def grade(self, submission: Submission) -> Result:
        try:
            graded = self.client.submit(_grade, self.plugin.name, submission, pure=False)
            return Result.model_validate_json(graded.result())
        except Exception as error:
            raise _fault(error) from None


def _fault(error: Exception) -> GraderFault:
    return GraderFault(f"On the cluster: {type(error).__name__}: {error}")


class _WarmGrader(WorkerPlugin):
    """One run's grader on a Dask worker. It starts with its first hand-in, and ends with the run or the worker."""

    def __init__(self, assignment: Assignment, isolation: str, voided: frozenset[TestName], search: bool) -> None:
        self.name, self.tool = f"seqlab-{uuid.uuid4().hex}", tool_key()
        self.assignment, self.files, self.seed = assignment.name, assignment.course_files(), assignment.course.seed
        self.isolation, self.voided, self.search = isolation, voided, search
        self.grader: Grader | None = None

    def setup(self, worker: Worker) -> None:
        self.lock, self.stack, self.is_over = threading.Lock(), ExitStack(), False

    def teardown(self, worker: Worker) -> None:
        with self.lock:
            self.is_over = True
            self.stack.close()

    def started(self, worker: Worker) -> Grader:
        if self.tool != tool_key():
            raise GraderFault("a worker has another version of seqlab than the machine that runs 'seqlab grade'")
        with self.lock:
            if self.is_over:
                raise GraderFault("the worker is closing")
            if self.grader is None:
                folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory(dir=worker.local_directory)))
                write_tree(folder, self.files)
                assignment = Course(folder).assignment(self.assignment)
                grader = Grader(assignment, self.seed, self.isolation, voided=self.voided, search=self.search)
                self.grader = self.stack.enter_context(grader)
            return self.grader


def _grade(plugin: str, submission: Submission) -> str:
    worker = get_worker()
    return cast(_WarmGrader, worker.plugins[plugin]).started(worker).grade(submission).model_dump_json()
