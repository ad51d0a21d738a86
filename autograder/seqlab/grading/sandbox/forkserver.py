"""A process that imports once and then forks a child on request. Judges come from one, and workers from another.

A request is two sockets. The child talks on the first. The second is its lifeline: the server writes the child's
process id there, kills the child when the other end closes, and then writes its exit code. The server itself ends when
its control socket closes. So however the grader dies, everything under it follows.
"""

import gc
import json
import os
import selectors
import signal
import site
import socket
import struct
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from seqlab.core.errors import GraderFault
from seqlab.core.package import PACKAGE

_NUMBER = struct.Struct("<i")
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONHOME", "TMPDIR")
_ENVIRONMENT = {
    **dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"),
    "MALLOC_ARENA_MAX": "1",  # Or each thread reserves 64 MB of the memory limit.
    "CUDA_VISIBLE_DEVICES": "",
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "PYTHONUTF8": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "USER": "seqlab",
    "PATH": os.defpath,
}


class Server:
    """Starts `python -m module` with a scrubbed environment, and gives it `config` on standard input."""

    def __init__(self, module: str, config: dict[str, Any], share: tuple[int, ...] = ()) -> None:
        self.control, theirs = socket.socketpair()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | _ENVIRONMENT
        environment["PYTHONUSERBASE"] = site.getuserbase()
        paths = [Path(path).resolve() for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
        if PACKAGE.parent.name not in ("site-packages", "dist-packages"):
            paths.insert(0, PACKAGE.parent)
        environment["PYTHONPATH"] = os.pathsep.join(map(str, paths))
        with theirs, tempfile.TemporaryFile("w+") as file:
            json.dump({**config, "control": theirs.fileno()}, file)
            file.seek(0)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module],
                stdin=file,
                stdout=self._log,
                stderr=self._log,
                cwd="/",
                env=environment,
                pass_fds=(theirs.fileno(), *share),
                start_new_session=True,  # Ctrl-C is for the grader, which then closes the control socket.
            )

    def last_words(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        return os.pread(self._log.fileno(), 3000, max(size - 3000, 0)).decode(errors="replace").strip()

    def close(self) -> None:
        with suppress(OSError):
            self.control.shutdown(socket.SHUT_RDWR)
        self.control.close()
        self._process.wait()


class Child:
    """A fresh child of the server at the other end of `control`."""

    def __init__(self, control: socket.socket) -> None:
        self.link, their_link = socket.socketpair()
        self._lifeline, their_lifeline = socket.socketpair()
        with their_link, their_lifeline, suppress(OSError):  # A server that is gone shows in the next line.
            socket.send_fds(control, [b"!"], [their_link.fileno(), their_lifeline.fileno()])
        self.pid = self._number()

    def exit_code(self) -> int:
        """End the child if it still runs. A signal gives its negative."""
        with suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_WR)
        return self._number()

    def close(self) -> None:
        self.link.close()
        self._lifeline.close()

    def _number(self) -> int:
        try:
            return int(_NUMBER.unpack(self._lifeline.recv(_NUMBER.size, socket.MSG_WAITALL))[0])
        except (OSError, struct.error):
            self.close()
            raise GraderFault("One of the grader's own processes has stopped.") from None


def serve(
    descriptor: int, work: Callable[[socket.socket], None], tidy: Callable[[int], None] = lambda pid: None
) -> None:
    """Run `work` in a child for each request, and `tidy` here once that child is gone."""
    gc.freeze()  # So that a child's collector does not touch, and thereby copy, the pages of all that is imported.
    gc.enable()
    with suppress(AttributeError, OSError):  # On Linux, a message then does not push its sender off the core.
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    control = socket.socket(fileno=descriptor)
    selector = selectors.PollSelector()
    selector.register(control, selectors.EVENT_READ)
    lifelines: dict[int, socket.socket] = {}
    dying: set[int] = set()

    def tell(pid: int, number: int) -> None:
        with suppress(OSError):
            lifelines[pid].send(_NUMBER.pack(number))

    try:
        while True:
            for key, _ in selector.select(0.005 if dying else None):
                if key.fileobj is not control:
                    selector.unregister(key.fileobj)
                    os.kill(key.data, signal.SIGKILL)
                    dying.add(key.data)
                    continue
                _, descriptors, _, _ = socket.recv_fds(control, 1, 2)
                if not descriptors:
                    return
                link, lifeline = (socket.socket(fileno=number) for number in descriptors)
                if (pid := os.fork()) == 0:
                    _be_child(work, link, [control, lifeline, *lifelines.values()])
                link.close()
                lifelines[pid] = lifeline
                selector.register(lifeline, selectors.EVENT_READ, pid)
                tell(pid, pid)
            for pid in list(dying):
                ended, status = os.waitpid(pid, os.WNOHANG)
                if ended:
                    tell(pid, os.waitstatus_to_exitcode(status))
                    lifelines.pop(pid).close()
                    dying.remove(pid)
                    tidy(pid)
    finally:
        for pid in lifelines:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            tidy(pid)


def _be_child(work: Callable[[socket.socket], None], link: socket.socket, others: list[socket.socket]) -> None:
    try:
        for other in others:
            other.close()
        work(link)
    except EOFError:
        pass
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)
    finally:
        os._exit(0)
