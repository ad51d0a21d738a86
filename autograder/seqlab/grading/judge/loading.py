"""Getting a submission into workers. A survey finds the top-level statements that hang or crash; the rest skip them."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from seqcheck.source.loader import IMPORT_SECONDS, STATEMENT_SECONDS
from seqcheck.source.program import Program
from seqlab.core.errors import GraderFault
from seqlab.grading.judge.remote import Connection, Zygote
from seqlab.grading.judge.watchdog import Stopped

LOAD_SECONDS = 40.0
MAX_RESTARTS = 12
_PATIENCE = 4  # After this many restarts, every statement that defines nothing is left out.


class Survey(BaseModel):
    """What a worker says of a program before it has seen any test, so that students may read all of it."""

    unusable: dict[str, tuple[Literal["missing", "error"], str]]
    notices: list[str] = []
    compiled: bytes = b""


@dataclass(eq=False)
class Loaded:
    program: Program
    survey: Survey
    skip: dict[str, str] = field(default_factory=dict)


class Workers:
    """One submission's workers. Only one lives at a time, so none ever runs unwatched."""

    def __init__(self, zygote: Zygote) -> None:
        self.zygote = zygote
        self._surveyed: dict[Any, Loaded] = {}
        self._live: tuple[Loaded, Connection] | None = None

    def close(self) -> None:
        if self._live:
            self._live[1].close()
        self._live = None

    def load(self, program: Program, names: list[str]) -> Loaded:
        key = tuple(program.given.values()), tuple(program.replacements), tuple(names)
        if key not in self._surveyed:
            hopeless = Survey(unusable=dict.fromkeys(names, ("error", "Its file could not be loaded.")))
            loaded = self._surveyed[key] = Loaded(program, hopeless)
            for attempt in range(MAX_RESTARTS):
                if self._survey(loaded, names, attempt):
                    break
        return self._surveyed[key]

    def take(self, loaded: Loaded, name: str, fresh: bool) -> Connection:
        """A worker with the exercise loaded: the one at hand, unless it is used and a `fresh` one is wanted."""
        if self._live and self._live[0] is loaded and not self._live[1].stopped and not (fresh and self._live[1].used):
            worker, new = self._live[1], False
        else:
            worker, new = self._start(loaded), True
        worker.watchdog.restart(LOAD_SECONDS + IMPORT_SECONDS)
        try:
            if new:
                install(worker, loaded.program, loaded.skip, loaded.survey.compiled)
            worker.request("begin", name)
        except Stopped:
            pass  # The worker remembers, and says so at the next request.
        except GraderFault:
            raise
        except Exception:
            worker.stopped = Stopped("crash", "did not load a second time")
        return worker

    def _start(self, loaded: Loaded) -> Connection:
        self.close()
        self._live = loaded, Connection(self.zygote)
        return self._live[1]

    def _survey(self, loaded: Loaded, names: list[str], attempt: int) -> bool:
        """Try to load the program, and return whether there is no more to try."""
        worker, running = self._start(loaded), list[str]()

        def on_statement(place: str, kind: str) -> None:
            running[:] = [place]
            allowance = IMPORT_SECONDS if kind in ("import", "definition") else STATEMENT_SECONDS
            worker.watchdog.left = min(allowance, LOAD_SECONDS - worker.watchdog.spent)

        worker.on_statement = on_statement
        try:
            install(worker, loaded.program, loaded.skip, announce=True)
            loaded.survey = Survey.model_validate(worker.request("survey", names))
        except Stopped as stopped:
            if stopped.cause != "killed" or attempt:  # The first time, the machine may be to blame.
                loaded.skip |= dict.fromkeys(running, f"it {stopped}")
        except GraderFault:
            raise
        except Exception:
            loaded.skip |= dict.fromkeys(running, "it broke the loading of your file")
        else:
            worker.on_statement = lambda place, kind: None
            worker.used = len(names) > 1  # It has loaded more than one exercise needs.
            return True
        self.close()
        slow = worker.watchdog.spent >= LOAD_SECONDS
        if slow and "other" in loaded.skip:
            return True
        if slow or attempt + 1 == _PATIENCE:
            loaded.skip["other"] = "it was left out, since other top-level code hangs or crashes"
        return False


def install(
    worker: Connection, program: Program, skip: dict[str, str], compiled: bytes = b"", announce: bool = False
) -> None:
    """A notebook stands under several names, but is sent once."""
    sources = list(dict.fromkeys([*program.modules.values(), *program.given.values()]))
    texts = [[source.filename, source.text.encode(errors="replace")] for source in sources]
    modules, given = ({name: sources.index(s) for name, s in part.items()} for part in (program.modules, program.given))
    worker.named.clear()
    worker.request("install", texts, modules, given, program.replacements, skip, compiled, announce)
