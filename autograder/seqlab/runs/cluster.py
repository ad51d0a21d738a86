"""Grading on a Dask cluster. The course travels with the work, so no disk is shared."""

import json
import tempfile
import threading
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from seqlab.core.errors import GraderFault, UserError, require_extra
from seqlab.core.files import write_tree
from seqlab.core.result import Result
from seqlab.course.folder import Assignment, Course
from seqlab.grading.grader import Grader
from seqlab.intake.submission import Submission
from seqlab.marks.voids import TestName
from seqlab.runs.keys import tool_key

CONNECT_SECONDS = 10
WORKER_SECONDS = 60

# On a Dask worker: the warm grader of each run, and what closes it.
_graders: dict[str, tuple[Grader, ExitStack]] = {}
_lock = threading.Lock()


class ClusterGrader:
    def __init__(
        self, assignment: Assignment, address: str, isolation: str, voided: frozenset[TestName], search: bool
    ) -> None:
        require_extra("distributed", "dask", "distributed>=2024.1")
        from distributed import Client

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
        self.run = uuid.uuid4().hex
        setting = {"run": self.run, "name": assignment.name, "seed": assignment.course.seed, "isolation": isolation}
        # A task, not scattered data: the scheduler can make it again when the worker that holds it dies.
        self.setting: Any = self.client.submit(
            dict,
            setting,
            search=search,
            voided=json.dumps(sorted(voided)),
            files=assignment.course_files(),
            tool=tool_key(),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self.client.run(_finish, self.run, on_error="ignore")
        self.client.close()

    def start(self) -> None:
        """Each of the cluster's workers starts its own grader with its first submission."""

    def grade(self, submission: Submission) -> Result:
        try:
            return Result.model_validate_json(self.client.submit(_grade, self.setting, submission, pure=False).result())
        except Exception as error:
            raise GraderFault(f"On the cluster: {type(error).__name__}: {error}") from None


def _grade(setting: dict[str, Any], submission: Submission) -> str:
    from distributed import get_worker

    if setting["tool"] != tool_key():
        raise GraderFault("a worker has another version of seqlab than the machine that runs 'seqlab grade'")
    with _lock:
        if setting["run"] not in _graders:
            with ExitStack() as stack:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=get_worker().local_directory)))
                write_tree(folder, setting["files"])
                assignment = Course(folder).assignment(setting["name"])
                voided = frozenset((exercise, title) for exercise, title in json.loads(setting["voided"]))
                grader = stack.enter_context(
                    Grader(assignment, setting["seed"], setting["isolation"], voided=voided, search=setting["search"])
                )
                _graders[setting["run"]] = grader, stack.pop_all()
    return _graders[setting["run"]][0].grade(submission).model_dump_json()


def _finish(run: str) -> None:
    with _lock:
        if run in _graders:
            _graders.pop(run)[1].close()
