"""The calls of one test, kept so that its failure can be shown as a snippet that a student can run."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from seqcheck.core.checks import NOTHING, Remote, call_and_compare
from seqcheck.core.display import call_source, class_homes, with_imports
from seqcheck.core.text import shorten

_MAX_BYTES = 6000  # Of a request whose arguments are still worth printing.
_MAX_LINES = 12


@dataclasses.dataclass
class Call:
    function: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    size: int = 0
    result: Any = NOTHING
    raised: str = ""  # The class of its exception.


@dataclasses.dataclass(frozen=True)
class _Origin:
    step: str  # A name, `.attribute` or `[key]`; empty for the result of a call.
    parent: Any = None


class _Code(str):
    def __repr__(self) -> str:
        return str(self)


class Transcript:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.names: dict[str, str] = {}  # The module of each function or class that a test passed by name.
        self.size = 0  # Of the latest request.
        self._origins: dict[Any, _Origin] = {}

    def got(self, value: Any, step: str, parent: Any = None) -> None:
        if isinstance(value, Remote):
            self._origins.setdefault(parent, _Origin("..."))  # So that no chain of parents becomes a ring.
            self._origins.setdefault(value, _Origin(step, parent))

    @contextmanager
    def calling(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[Call]:
        call = Call(args[0], args[1:], kwargs) if function is call_and_compare else Call(function, args, kwargs)
        self.calls.append(call)
        try:
            yield call
        except Exception as error:
            call.raised = type(error).__name__
            raise
        finally:
            call.size = self.size
        self.got(call.result, "")

    def snippet(self, homes: dict[str, str]) -> str | None:
        """The last call, after those that made and changed the objects in it. `homes` gives each exercise's module."""
        if not self.calls:
            return None
        needed, chosen = self._objects(self.calls[-1]), [self.calls[-1]]
        for call in reversed(self.calls[:-1]):
            made = {call.result} if isinstance(call.result, Remote) else set()
            if (self._objects(call) | made) & needed:
                needed |= self._objects(call)
                chosen.insert(0, call)
        variables: dict[Any, str] = {}
        lines = [self._line(call, variables, last=call is chosen[-1]) for call in chosen]
        if len(lines) > _MAX_LINES:
            lines[2 : 4 - _MAX_LINES] = ["# (more calls)"]
        classes = class_homes(argument for call in chosen for argument in call.args)
        return with_imports("\n".join(lines), classes | self.names | homes)

    def _root(self, value: Any) -> Any:
        while (parent := self._origins.get(value, _Origin("")).parent) is not None:
            value = parent
        return value

    def _objects(self, call: Call) -> set[Any]:
        """The results of earlier calls that this one uses."""
        roots = {self._root(v) for v in [call.function, *call.args, *call.kwargs.values()] if isinstance(v, Remote)}
        return {root for root in roots if root in self._origins and not self._origins[root].step}

    def _name(self, value: Any, variables: dict[Any, str]) -> str:
        if not isinstance(value, Remote):
            return str(value.__name__)
        origin = self._origins.get(value, _Origin("..."))
        if not origin.step:
            return variables.get(value, "...")
        return ("" if origin.parent is None else self._name(origin.parent, variables)) + origin.step

    def _line(self, call: Call, variables: dict[Any, str], last: bool) -> str:
        def named(value: Any) -> Any:
            return _Code(self._name(value, variables)) if isinstance(value, Remote) else value

        name = self._name(call.function, variables)
        if call.size > _MAX_BYTES:
            text = f"{name}(...)  # too large to print"
        else:
            kwargs = {key: named(value) for key, value in call.kwargs.items()}
            text = shorten(call_source(name, tuple(map(named, call.args)), kwargs), 2 * _MAX_BYTES)
        if not last and isinstance(call.result, Remote) and call.result not in variables:
            variables[call.result] = f"made{len(variables) + 1}" if variables else "made"
            return f"{variables[call.result]} = {text}"
        return text
