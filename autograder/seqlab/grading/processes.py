"""The two servers that grade one assignment, and the judges that they lend out."""

import json
import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path

from seqcheck.source.folder import read_sources
from seqlab.core.errors import GraderFault, UserError
from seqlab.course.folder import Assignment
from seqlab.grading.judge.protocol import Reply, Request
from seqlab.grading.sandbox import confine
from seqlab.grading.sandbox.channel import Channel
from seqlab.grading.sandbox.forkserver import Child, Server

REQUESTS_PER_JUDGE = 300
AUTHORS_ERROR = "ERROR: "  # How pytest, and the judges' server, begin a message about a suite that cannot be used.


class Processes:
    """They start when they are first needed. `ask` is thread-safe."""

    def __init__(self, assignment: Assignment, isolation: str, secrets: list[Path], memory_mb: int) -> None:
        self.assignment, self.isolation, self.secrets, self.memory_mb = assignment, isolation, secrets, memory_mb
        self._servers: list[Server] = []
        self._idle: list[tuple[Child, int]] = []
        self._failure: GraderFault | UserError | None = None
        self._lock, self._stack = threading.Lock(), ExitStack()

    def close(self) -> None:
        self._failure = GraderFault("The grader has been closed.")  # So that a straggling thread starts nothing anew.
        self._stack.close()
        while self._idle:
            self._idle.pop()[0].close()

    def start(self) -> None:
        with self._lock:
            if self._failure:
                raise self._failure
            if not self._servers:
                try:
                    self._launch()
                    self._try_canary()
                except GraderFault as fault:
                    _, _, authors_error = str(fault).partition(f"\n{AUTHORS_ERROR}")
                    self._failure = UserError(f"{self.assignment.name}: {authors_error}") if authors_error else fault
                    raise self._failure from None

    def ask(self, request: Request) -> Iterator[Reply]:
        self.start()
        return self._exchange(request)

    def _launch(self) -> None:
        for path in self.secrets if self.isolation == "uid" else []:
            self._stack.enter_context(confine.closed_to_others(path))
        scratch = os.path.realpath(tempfile.mkdtemp(prefix="seqlab-"))
        Path(scratch).chmod(0o711)  # A worker with a user id of its own must get to its folder, and to no other.
        self._stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        given = self._given_modules()
        shared = {"scratch": scratch, "memory_mb": self.memory_mb}
        for_workers = {
            "manifest": asdict(self.assignment.manifest),
            "isolation": self.isolation,
            "secrets": list(map(str, self.secrets)),
            "given": given,
            "data": {name: str(self.assignment.public / name) for name in self.assignment.data_files},
        }
        zygote = self._stack.enter_context(closing(Server("seqlab.grading.sandbox.zygote", {**shared, **for_workers})))
        link = zygote.control.fileno()
        for_judges = {
            "course": str(self.assignment.course.root),
            "assignment": self.assignment.name,
            "given": list(given),
            "zygote": link,
        }
        judges = Server("seqlab.grading.judge.server", {**shared, **for_judges}, (link,))
        self._servers = [self._stack.enter_context(closing(judges)), zygote]

    def _given_modules(self) -> dict[str, list[str]]:
        """The file name and text of each public module that a worker holds from its start."""
        beside_tests = read_sources(self.assignment.public / "tests")
        helpers = {name: source for name, source in beside_tests.items() if not name.startswith("test_")}
        return {name: [f"given/{name}.py", source.text] for name, source in (helpers | self.assignment.given).items()}

    def _try_canary(self) -> None:
        paths = [*self.secrets, *map(self.assignment.reference_path, self.assignment.manifest.modules)]
        (reply,) = self._exchange(Request(task="canary", paths=list(map(str, paths))))
        if reply.texts and self.isolation != "none":
            raise GraderFault(f"Confinement does not hold here: a worker could open {reply.texts[0]}.")

    def _exchange(self, request: Request) -> Iterator[Reply]:
        """A judge that finishes cleanly is kept for another request, up to a point."""
        try:
            with ExitStack() as unless_kept:
                try:
                    judge, served = self._idle.pop()
                except IndexError:
                    judge, served = Child(self._servers[0].control), 0
                unless_kept.callback(judge.close)
                channel = Channel(judge.link)
                channel.send(json.dumps(request.model_dump()).encode())
                while not (reply := Reply.model_validate_json(channel.receive())).done:
                    if reply.fault:
                        raise GraderFault(reply.fault)
                    yield reply
                if served < REQUESTS_PER_JUDGE:
                    self._idle.append((judge, served + 1))
                    unless_kept.pop_all()
        except (EOFError, GraderFault) as error:
            words = [str(error) or "A judge stopped without a result.", *(s.last_words() for s in self._servers)]
            raise GraderFault("\n".join(filter(None, words))) from None
