"""Getting a program into workers. The first one finds the top-level statements that hang or crash; the rest skip them."""

from collections.abc import Iterable
from contextlib import closing
from typing import Literal

from pydantic import BaseModel

from seqcheck.display import shorten
from seqcheck.loader import IMPORT_SECONDS, STATEMENT_SECONDS
from seqcheck.program import Program
from seqlab.errors import GraderFault
from seqlab.judge.remote import Connection, Zygote
from seqlab.judge.watchdog import Stopped

LOAD_SECONDS = 60.0
MAX_RESTARTS = 12
_PATIENCE = 4  # After this many restarts, every statement that defines nothing is left out.


class Survey(BaseModel):
    """What a worker says of a program before it has seen any test, so that students may read all of it."""

    unusable: dict[str, tuple[Literal["missing", "error"], str]]
    notices: list[str] = []
    compiled: bytes = b""


class Loaded:
    def __init__(self, zygote: Zygote, program: Program, names: list[str]) -> None:
        self.zygote, self.program = zygote, program
        self.skip: dict[str, str] = {}
        self.survey = Survey(unusable=dict.fromkeys(names, ("error", "Its file could not be loaded.")))
        self.output = ""
        for attempt in range(MAX_RESTARTS):
            if attempt == _PATIENCE:
                self.skip["other"] = "it was left out, since other top-level code hangs or crashes"
            if self._try_survey(names, attempt):
                break

    def _try_survey(self, names: list[str], attempt: int) -> bool:
        running = []

        def on_statement(place: str, kind: str) -> None:
            running[:] = [place]
            allowance = IMPORT_SECONDS if kind == "import" else STATEMENT_SECONDS
            worker.watchdog.left = min(allowance, LOAD_SECONDS - worker.watchdog.spent)

        with closing(Connection(self.zygote)) as worker:
            worker.on_statement = on_statement
            try:
                install(worker, self.program, self.skip, announce=True)
                self.survey = Survey.model_validate(worker.request("survey", names))
            except Stopped as stopped:
                if stopped.cause != "killed" or attempt:  # The first time, the machine may be to blame.
                    self.skip |= dict.fromkeys(running, f"it {stopped}")
                return worker.watchdog.spent >= LOAD_SECONDS
            except GraderFault:
                raise
            except Exception:
                self.skip |= dict.fromkeys(running, "it broke the loading of your file")
                return False
            self.output = worker.output
        return True

    def notices(self) -> Iterable[str]:
        return (f"Skipped {shorten(notice, 400)}" for notice in self.survey.notices[:20])

    def start(self, name: str, seconds: float) -> Connection:
        """A fresh worker with the exercise loaded, and `seconds` on its clock. Loading is not charged."""
        worker = Connection(self.zygote)
        try:
            install(worker, self.program, self.skip, self.survey.compiled)
            worker.request("get", name)
        except Stopped:
            pass  # The worker remembers, and says so at the first request.
        except GraderFault:
            raise
        except Exception:
            worker.stopped = Stopped("crash", "did not load a second time")
        worker.watchdog.restart(seconds)
        worker.output = ""
        return worker


def install(
    worker: Connection, program: Program, skip: dict[str, str], compiled: bytes = b"", announce: bool = False
) -> None:
    modules, given = (
        {name: [s.filename, s.text] for name, s in part.items()} for part in (program.modules, program.given)
    )
    worker.request("install", modules, given, program.replacements, skip, compiled, announce)
