"""The calls of one test, kept so that its failure can be shown as a snippet that a student can run."""

import dataclasses
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from seqcheck.core.checks import NOTHING, Remote, call_and_compare
from seqcheck.core.display import call_source, class_homes, source, with_imports, with_returned
from seqcheck.core.text import shorten
from seqcheck.explain.cases import Case, Outcome

_MAX_BYTES = 6000  # Of a request whose arguments are still worth printing.
_MAX_LINES = 12
_READERS = (list, sorted, tuple, dict, repr, str)  # What tests run on an object only to look at it.


@dataclasses.dataclass
class Call:
    function: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    size: int = 0
    result: Any = NOTHING
    raised: str = ""  # The class of its exception.
    is_tied: bool = False  # To its test, by a callback or a file, so that it cannot be made again elsewhere.
    gradients: list[Any] = dataclasses.field(default_factory=list)  # What each `backward()` sent into its result.

    @functools.cached_property
    def outcome(self) -> Outcome:
        return Outcome("raised", self.raised) if self.result is NOTHING else Case().returned(self.result, show=False)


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
        if _needs_gradient(call.result):
            call.result.register_hook(call.gradients.append)

    def snippet(self, homes: dict[str, str]) -> str | None:
        """The last call, after those that made and changed the objects in it. `homes` gives each exercise's module."""
        if not self.calls:
            return None
        needed, chosen = self._objects(self.calls[-1]), [self.calls[-1]]
        for call in reversed(self.calls[:-1]):
            made = {call.result} if isinstance(call.result, Remote) else set()
            may_change = set() if any(call.function is reader for reader in _READERS) else self._objects(call)
            if (may_change | made) & needed:
                needed |= self._objects(call)
                chosen.insert(0, call)
        variables: dict[Any, str] = {}
        lines = [self._line(call, variables, call is chosen[-1], needed) for call in chosen]
        if len(lines) > _MAX_LINES:
            lines[2 : 4 - _MAX_LINES] = ["# (more calls)"]
        classes = class_homes(argument for call in chosen for argument in call.args)
        text, last = with_imports("\n".join(lines), classes | self.names | homes), chosen[-1]
        return with_returned(text, last.result) if self._gave_data(last) else text

    def _gave_data(self, call: Call) -> bool:
        """Whether the student's code returned something to show. None, from a change to an object, is not that."""
        if not isinstance(call.function, Remote) or isinstance(call.result, Remote) or call.result is NOTHING:
            return False
        return call.result is not None or not self._objects(call)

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

    def _line(self, call: Call, variables: dict[Any, str], last: bool, needed: set[Any]) -> str:
        arguments = [*call.args, *call.kwargs.values()]
        leaves = {id(value): value for value in arguments if _needs_gradient(value) and call.gradients and last}
        leaf_names = {key: f"x{number}" if len(leaves) > 1 else "x" for number, key in enumerate(leaves, 1)}

        def named(value: Any) -> Any:
            if id(value) in leaf_names:
                return _Code(leaf_names[id(value)])
            return _Code(self._name(value, variables)) if isinstance(value, Remote) else value

        name = self._name(call.function, variables)
        if call.size > _MAX_BYTES:
            text = f"{name}(...)  # too large to print"
        else:
            kwargs = {key: named(value) for key, value in call.kwargs.items()}
            text = shorten(call_source(name, tuple(map(named, call.args)), kwargs), 2 * _MAX_BYTES)
            if call.gradients:
                text = _with_backward(text, call.gradients[-1], {leaf_names[key]: leaves[key] for key in leaves})
        if not last and isinstance(call.result, Remote) and call.result in needed - variables.keys():
            variables[call.result] = f"made{len(variables) + 1}" if variables else "made"
            return f"{variables[call.result]} = {text}"
        return text


def _needs_gradient(value: Any) -> bool:
    return not isinstance(value, Remote) and getattr(value, "requires_grad", False) is True


def _with_backward(call: str, gradient: Any, leaves: dict[str, Any]) -> str:
    """A call whose result the test took the gradient of, between the making of its `leaves` and a look at theirs."""
    if not bool((gradient == 1).all()):
        backward = f".backward({shorten(source(gradient), _MAX_BYTES)})"
    else:
        backward = ".sum().backward()" if gradient.ndim else ".backward()"
    made = [f"{name} = {source(value)}" for name, value in leaves.items()]
    return "\n".join([*made, call + backward, ", ".join(f"{name}.grad" for name in leaves)]).strip()
