"""Getting a submission into workers. A survey finds the top-level statements that hang or crash; the rest skip them."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, TypeAdapter

from seqcheck.core.manifest import Limits
from seqcheck.explain.repair.patch import Edit
from seqcheck.source.leftovers import LEFT_OUT
from seqcheck.source.program import Program
from seqlab.core.errors import GraderFault
from seqlab.grading.judge.remote import CannotCross, Connection, Zygote
from seqlab.grading.judge.watchdog import Account, Stopped, ensure_room

Answer = TypeVar("Answer")
MAX_RESTARTS = 12
_LONGEST_ANSWER = 2_000_000  # Characters.
_PATIENCE = 4  # After this many restarts, every statement that defines nothing is left out.


class Survey(BaseModel):
    """What a worker says of a program before it has seen any test, so that students may read all of it."""

    unusable: dict[str, tuple[Literal["missing", "error"], str]]
    notices: list[str] = []
    compiled: bytes = b""
    names: dict[str, list[str]] = {}  # For each exercise, all that its code may use, through other exercises too.
    own: dict[str, list[str]] = {}  # And the definitions that belong to it.
    broken: dict[str, list[tuple[str, int]]] = {}  # For an exercise that does not load, its file and line.
    dispensable: list[str] = []  # The places of slow statements that no exercise needs.


@dataclass(eq=False)
class Loaded:
    program: Program
    survey: Survey
    skip: dict[str, str] = field(default_factory=dict)
    edits: tuple[Edit, ...] = ()
    edited: list[tuple[str, str]] = field(default_factory=list)  # For each edit, the definition and the diff.


class Workers:
    """One submission's workers. Only one lives at a time, so none ever runs unwatched."""

    def __init__(self, zygote: Zygote, limits: Limits, seconds: float) -> None:
        """`seconds` are for all the loading that they do."""
        self.zygote, self.limits, self.seconds, self.account = zygote, limits, seconds, Account(seconds)
        self._surveyed: dict[Any, Loaded] = {}
        self._live: tuple[Loaded, Connection] | None = None

    @property
    def exhausted(self) -> bool:
        return self.account.left < 0

    def renew(self) -> None:
        """Allow as much loading again, unless the first allowance was not enough."""
        if not self.exhausted:
            self.account.left = self.seconds

    def close(self) -> None:
        if self._live:
            self._live[1].close()
        self._live = None

    def load(self, program: Program, names: list[str], edits: tuple[Edit, ...] = ()) -> Loaded:
        texts = (*program.modules.values(), *program.given.values(), *program.replacements.items())
        if (key := (texts, tuple(names), edits)) not in self._surveyed:
            hopeless = Survey(unusable=dict.fromkeys(names, ("error", "Its file could not be loaded.")))
            loaded = self._surveyed[key] = Loaded(program, hopeless, edits=edits)
            loaded.skip = dict(next(iter(self._surveyed.values())).skip)  # What hung before will do so again.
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
        worker.watchdog.restart(self.limits.loading + self.limits.definition, is_loading=True)
        try:
            if new:
                install(worker, loaded.program, loaded.skip, loaded.survey.compiled)
                self._mend(worker, loaded)
            worker.request("begin", name)
        except Stopped:
            pass  # The worker remembers, and says so at the next request.
        except GraderFault:
            raise
        except Exception:
            worker.stopped = Stopped("crash", "did not load a second time")
        return worker

    def ask(self, loaded: Loaded, name: str, seconds: float, form: TypeAdapter[Answer], *request: Any) -> Answer | None:
        """One request, of a worker that serves no other. None if it gives no answer of that form in time."""
        worker = self.take(loaded, name, fresh=True)
        worker.watchdog.restart(seconds)
        worker.begin_test()
        try:
            text = worker.request(*request)
            return form.validate_json(text) if len(text) <= _LONGEST_ANSWER else None
        except GraderFault:
            raise
        except (Stopped, CannotCross, Exception):
            return None
        finally:
            worker.stop(Stopped("crash", "has served its purpose"))

    def _mend(self, worker: Connection, loaded: Loaded) -> None:
        """The worker has run none of the student's code yet, so its account of the edits can be believed."""
        if loaded.edits:
            loaded.edited = worker.request("edit", loaded.edits)

    def _start(self, loaded: Loaded) -> Connection:
        self.close()
        self._live = loaded, Connection(self.zygote, self.account)
        return self._live[1]

    def _survey(self, loaded: Loaded, names: list[str], attempt: int) -> bool:
        """Try to load the program, and return whether there is no more to try."""
        worker, running = self._start(loaded), list[str]()

        def on_statement(place: str, kind: str) -> None:
            running[:] = [place]
            worker.watchdog.left = min(self.limits.of_statement(kind), self.limits.loading - worker.watchdog.spent)

        worker.on_statement = on_statement
        try:
            install(worker, loaded.program, loaded.skip, announce=True)
            self._mend(worker, loaded)
            loaded.survey = Survey.model_validate(worker.request("survey", names))
        except Stopped as stopped:
            if stopped.cause != "killed" or attempt:  # The first time, the machine may be to blame.
                loaded.skip |= dict.fromkeys(running, f"it {stopped}")
        except GraderFault:
            raise
        except Exception:
            loaded.skip |= dict.fromkeys(running, "it broke the loading of your file")
        else:
            if loaded.survey.notices:
                ensure_room(self.zygote.scratch)
            worker.on_statement = lambda place, kind: None
            loaded.skip |= dict.fromkeys(loaded.survey.dispensable, LEFT_OUT)
            worker.used = len(names) > 1  # It has loaded more than one exercise needs.
            return True
        self.close()
        slow = worker.watchdog.spent >= self.limits.loading
        if self.exhausted or (slow and "other" in loaded.skip):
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
