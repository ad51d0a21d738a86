"""The judge's end of a worker: requests, handles to the student's objects, and gradients across the gap."""

import builtins
import functools
import operator
import random
import signal
import socket
import sys
import time
import types
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from seqcheck.core.checks import Remote, call_and_compare, expect_unchanged
from seqcheck.core.text import shorten
from seqlab.core.errors import GraderFault
from seqlab.grading.judge.transcript import Transcript
from seqlab.grading.judge.watchdog import GLANCE, Account, Stopped, Watchdog
from seqlab.grading.sandbox.audit import FLAGS
from seqlab.grading.sandbox.channel import Channel
from seqlab.grading.sandbox.codec import MAX_BYTES, BadMessage, Objects, decode, encode
from seqlab.grading.sandbox.forkserver import Child
from seqlab.grading.sandbox.worker import MAX_OUTPUT

if TYPE_CHECKING:
    from seqlab.grading.judge.go_between import GoBetween

_EXCEPTIONS = frozenset(
    """ArithmeticError AssertionError AttributeError EOFError Exception FileNotFoundError FloatingPointError ImportError
    IndexError KeyError LookupError ModuleNotFoundError NameError NotImplementedError OSError OverflowError
    PermissionError RecursionError RuntimeError TypeError UnboundLocalError ValueError ZeroDivisionError""".split()  # noqa: SIM905
)
_BINARY = ("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")
ARITHMETIC = [prefix + name for name in _BINARY for prefix in ("", "r", "i")]
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
OTHER_METHODS = ("str", "next", "contains", "setitem", "delitem", "neg", "abs", "reversed", "enter", "exit")


@dataclass(frozen=True)
class Zygote:
    control: socket.socket
    scratch: Path
    given: Collection[str]
    memory_mb: int


class Raised(BaseModel):
    """The worker's account of an exception. It is the `raised` attribute of the exception that the test sees."""

    classes: list[str]
    text: str
    trace: str
    unwritten: str | None
    no_space: bool = False


class CannotCross(BaseException):
    """Not an Exception, or a test that expects one of the student's code would pass for everyone."""


class Connection(Objects):
    """One worker, from its fork to its end."""

    def __init__(self, zygote: Zygote, account: Account | None = None) -> None:
        self.zygote, self.child = zygote, Child(zygote.control)
        self.watchdog = Watchdog(self.child.pid, zygote.scratch / str(self.child.pid), account or Account())
        self.child.link.settimeout(GLANCE)
        self.channel = Channel(self.child.link, self.watchdog.attend)
        self.stopped: Stopped | None = None
        self.given = zygote.given
        self.output = ""
        self.used = False
        self.go_between: GoBetween | None = None  # While a plain pytest test runs.
        self.named: dict[str, Handle] = {}  # The student's functions and classes, which outlast a test.
        self.on_statement: Callable[[str, str], None] = lambda place, kind: None
        self.begin_test()
        try:
            self.channel.receive()
        except (EOFError, Stopped):
            self.close()
            raise GraderFault("A worker could not be started.") from None

    def begin_test(self, guarded: str | None = None) -> None:
        """A call of the function that `guarded` names fails if it changes an argument."""
        self.guarded = guarded
        self.transcript = Transcript()
        self._new_test = True
        self._handles: dict[int, Handle] = {handle._seqcheck_number: handle for handle in self.named.values()}
        self._inputs: list[Any] = []
        self._tapes = 0

    @property
    def closed(self) -> bool:
        return self.child.link.fileno() < 0

    def close(self) -> None:
        with suppress(OSError, GraderFault):
            if not self.closed and any(self.watchdog.scratch.iterdir()):
                self.child.exit_code()  # Its files are gone before the next worker, which could see their sizes.
        self.child.close()

    def stop(self, reason: Stopped) -> None:
        self.stopped = self.stopped or reason
        self.close()

    def request(self, operation: str, *arguments: Any) -> Any:
        if self.stopped:
            raise self.stopped
        torch = sys.modules.get("torch")
        self._inputs = []
        message = encode([operation, list(arguments), self._new_test, not torch or torch.is_grad_enabled()], self)
        self._new_test = False
        self.transcript.size = len(message)
        self.watchdog.begin_request()
        try:
            self.channel.send(message)
            kind, content = self._answer()
            if kind == "value":
                return content
            raised = Raised.model_validate(content)
            if "MemoryError" in raised.classes:
                raise Stopped("limit", f"ran out of memory (the limit is {self.zygote.memory_mb} MB)")
        except (BadMessage, ValidationError):
            raise self.refuse() from None
        except EOFError:
            self.stopped = self._cause_of_death()
        except Stopped as stopped:
            self.stopped = stopped
        else:
            name = next((name for name in raised.classes if name in _EXCEPTIONS), "RuntimeError")
            exception = getattr(builtins, name)(shorten(raised.text, 1000))
            exception.raised = raised
            raise exception
        self.close()
        raise self.stopped

    def refuse(self) -> Stopped:
        """End a worker whose answer makes no sense."""
        self.stop(reason := Stopped("crash", "sent the grader something that is not a result"))
        return reason

    def _answer(self) -> tuple[str, Any]:
        while True:
            message = self.channel.receive(MAX_BYTES)
            start = time.process_time()
            reply = decode(message, self)
            self.watchdog.charge(time.process_time() - start)
            match reply:
                case [str(kind), content, str(printed)]:
                    self.output += printed[: MAX_OUTPUT - len(self.output)]
                case _:
                    raise BadMessage
            match kind, content:
                case (("value" | "error"), _):
                    return kind, content
                case "at", [str(place), str(sort)]:
                    self.on_statement(place, sort)
                case "callback", _ if self.go_between:
                    self.go_between.call_back(content)
                case "flag", str(key) if key in FLAGS:
                    self.watchdog.account.flags.add(FLAGS[key])

    def _cause_of_death(self) -> Stopped:
        code = self.child.exit_code()
        if code == -signal.SIGKILL:
            return Stopped("killed", "was killed, probably for the memory that it used")
        if code < 0:
            return Stopped("crash", f"crashed Python ({signal.strsignal(-code)})")
        return Stopped("crash", "made Python exit before it returned a result")

    def export(self, value: Any) -> Any:
        if isinstance(value, Handle):
            return ["handle", value._seqcheck_number]
        if self.go_between and (data := self.go_between.export(value)):
            return data
        if type(value).__name__ == "Generator":
            return ["generator", value.bit_generator.state]
        if type(value).__name__ == "RandomState":
            return ["legacy generator", value.get_state()]
        if type(value) is random.Random:
            return ["random", value.getstate()]
        name = getattr(value, "__name__", "")
        for module in (getattr(value, "__module__", None) or "numpy", "torch.nn.functional", "scipy.special"):
            if getattr(sys.modules.get(module), name, None) is value:
                self.transcript.names[name] = module
                return ["name", module, name]
        raise CannotCross(f"A test passes {shorten(repr(value), 80)}, which cannot go to the worker.")

    def resolve(self, data: Any) -> Any:
        number, kind = operator.index(data[0]), shorten(str(data[1]), 60)
        if number not in self._handles:
            self._handles[number] = Handle(self, number, kind)
        return self._handles[number]

    def sent_with_gradient(self, tensor: Any) -> None:
        self._inputs.append(tensor)

    def received_with_gradient(self, tensor: Any) -> Any:
        torch, tape = sys.modules["torch"], self._tapes
        self._tapes += 1
        with torch.enable_grad():
            anchor = torch.empty(0, requires_grad=True)  # The result may depend only on weights in the worker.
            return _bridge().apply((self, tape, tensor), anchor, *self._inputs)


@functools.cache
def _bridge() -> Any:
    import torch

    class Bridge(torch.autograd.Function):
        @staticmethod
        def forward(context: Any, call: tuple[Connection, int, Any], *inputs: Any) -> Any:
            context.connection, context.tape, result = call
            return result

        @staticmethod
        def backward(context: Any, gradient: Any) -> tuple[Any, ...]:
            return None, None, *context.connection.request("backward", context.tape, gradient.detach())

    return Bridge


class Student(Remote):
    """The `student` fixture in grading."""

    def __init__(self, connection: Connection) -> None:
        self._seqcheck_connection = connection

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        connection = self._seqcheck_connection
        value = vars(self)[name] = (
            connection.named[name] if name in connection.named else connection.request("get", name)
        )
        if isinstance(value, Handle):
            connection.named[name] = value
        connection.transcript.got(value, name)
        return value

    def _seqcheck_run(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return _call(self._seqcheck_connection, function, args, kwargs)


class Handle(Remote):
    """An object in the worker. Its own names have a prefix, so that they shadow none of the student's."""

    def __init__(self, connection: Connection, number: int, kind: str) -> None:
        vars(self).update(_seqcheck_connection=connection, _seqcheck_number=number, _seqcheck_kind=kind)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._seqcheck_part(getattr, name, f".{name}")

    def __setattr__(self, name: str, value: Any) -> None:
        self._seqcheck_run(setattr, (self, name, value), {})

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        connection = self._seqcheck_connection
        if self is connection.named.get(connection.guarded or "") and self._seqcheck_kind != "type":
            return expect_unchanged(self, *args, **kwargs)
        return _call(connection, self, args, kwargs)

    def __getitem__(self, key: Any) -> Any:
        if go_between := self._seqcheck_connection.go_between:
            return go_between.operate("getitem", self, key)
        return self._seqcheck_part(operator.getitem, key, f"[{key!r}]")

    def __iter__(self) -> Iterator[Any]:
        if go_between := self._seqcheck_connection.go_between:
            return iter(go_between.operate("iter", self))
        return iter(self._seqcheck_run(list, (self,), {}))

    def __len__(self) -> int:
        go_between = self._seqcheck_connection.go_between
        return int(go_between.operate("len", self) if go_between else self._seqcheck_ask(len, self))

    def __instancecheck__(self, instance: Any) -> bool:
        return self._seqcheck_ask(isinstance, instance, self) is True

    def __bool__(self) -> bool:
        if go_between := self._seqcheck_connection.go_between:
            return go_between.operate("bool", self) is True
        raise TypeError("an object of the student's has no truth value")

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that a plain test can ask whether it has a generator."""
        is_generator = self._seqcheck_kind == "generator" and self._seqcheck_connection.go_between
        return types.GeneratorType if is_generator else Handle

    def __hash__(self) -> int:
        go_between = self._seqcheck_connection.go_between
        return int(go_between.operate("hash", self)) if go_between else id(self)

    def __repr__(self) -> str:
        if self._seqcheck_connection.go_between:
            return str(self._seqcheck_ask(repr, self))
        return f"<a {self._seqcheck_kind} object>"

    def _seqcheck_part(self, take: Callable[..., Any], key: Any, step: str) -> Any:
        connection = self._seqcheck_connection
        value = (
            _call(connection, take, (self, key), {}) if connection.go_between else self._seqcheck_ask(take, self, key)
        )
        connection.transcript.got(value, step, self)
        return value

    def _seqcheck_ask(self, function: Callable[..., Any], *args: Any) -> Any:
        return self._seqcheck_connection.request("call", function, list(args), {})

    def _seqcheck_run(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return _call(self._seqcheck_connection, function, args, kwargs)


def _special_method(name: str) -> Callable[..., Any]:
    """It is the student's own for a plain test, and otherwise that of any object."""

    def method(handle: Handle, *args: Any) -> Any:
        if go_between := handle._seqcheck_connection.go_between:
            return go_between.operate(name, handle, *args)
        if name in COMPARISONS or name in ARITHMETIC:
            return NotImplemented
        if name == "str":
            return repr(handle)
        if name == "contains":
            return args[0] in list(handle)
        raise TypeError(f"an object of the student's has no __{name}__")

    return method


for _name in [*COMPARISONS, *ARITHMETIC, *OTHER_METHODS]:
    setattr(Handle, f"__{_name}__", _special_method(_name))


def _call(connection: Connection, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if connection.go_between and function is not call_and_compare:
        return connection.go_between.call(function, args, kwargs)
    with connection.transcript.calling(function, args, kwargs) as entry:
        answer = connection.request("call", function, list(args), kwargs)
        compared = function is call_and_compare and isinstance(answer, tuple) and answer
        entry.result = answer[0] if compared else answer
    return answer
