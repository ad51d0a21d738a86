"""The calls of one test, kept so that any of them can be written as a script that a student can run.

That shows the call at which a test failed, and makes public cases out of the tests of an exercise that has none.
"""

import dataclasses
import functools
import inspect
import itertools
import operator
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from seqcheck.core.checks import NOTHING, Remote, call_and_compare
from seqcheck.core.display import call_source, class_homes, source, with_imports, with_returned
from seqcheck.core.text import shorten
from seqcheck.explain.cases import MAKE_FOLDER, Case, Outcome, raised
from seqcheck.explain.examples import function_source, preamble_of

MAX_BYTES = 6000  # Of a request whose arguments are still worth printing.
_MAX_LINES = 12
_SCRIPTS_EACH = 20  # From one test.
# What tests run on an object only to look at it.
_READERS = (list, sorted, tuple, dict, repr, str, len, bool, getattr, operator.getitem, operator.contains, operator.eq)
_SYMBOLS = (
    "add + sub - mul * matmul @ truediv / floordiv // mod % pow ** and_ & or_ | xor ^ eq == ne != lt < le <= gt > ge >="
)
_FORMS = {name: f"{{}} {symbol} {{}}" for name, symbol in zip(*[iter(_SYMBOLS.split())] * 2)}
_FORMS |= {
    "getitem": "{}[{}]",
    "setitem": "{}[{}] = {}",
    "delitem": "del {}[{}]",
    "contains": "{1} in {0}",
    "neg": "-{}",
}
_HOMES = {"Path": "pathlib", "mkdtemp": "tempfile", "islice": "itertools"}
_HOMES |= {"redirect_stdout": "contextlib", "StringIO": "io"}


@dataclasses.dataclass(eq=False)
class Call:
    function: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    size: int = 0
    result: Any = NOTHING
    raised: str = ""  # The class of its exception.
    gradients: list[Any] = dataclasses.field(default_factory=list)  # What each `backward()` sent into its result.
    is_plain: bool = False  # Made by a plain test, which sees these effects too:
    changed: dict[int, Any] = dataclasses.field(default_factory=dict)  # Arguments by their place, as it left them.
    printed: str = ""
    files: dict[str, str] = dataclasses.field(default_factory=dict)  # The test's own, as it found them.
    written: dict[str, str] = dataclasses.field(default_factory=dict)
    script: str = ""  # Where it is to be made again as one.
    has_steps: bool = False  # That script has earlier calls.

    @property
    def has_effects(self) -> bool:
        return bool(self.changed or self.printed or self.written)

    @property
    def seen(self) -> Any:
        """What the last line of its script gives."""
        result = [] if self.result is None and self.has_effects else [self.result]
        parts = [*result, *self.changed.values(), *([self.printed] if self.printed else []), *self.written.values()]
        return parts[0] if len(parts) == 1 else tuple(parts)

    @functools.cached_property
    def outcome(self) -> Outcome:
        return Outcome("raised", self.raised) if self.result is NOTHING else Case().returned(self.seen, show=False)

    @property
    def input(self) -> Any:
        """What a worker makes a case of."""
        return self.script or (self.args, self.kwargs)


def first_items(iterable: Any, count: int) -> list[Any]:
    """Stands in a transcript for a loop that a test left before its end."""
    return list(itertools.islice(iterable, count))


class Code(str):
    """Source that stands for a value."""

    def __repr__(self) -> str:
        return str(self)


@dataclasses.dataclass(frozen=True)
class _Origin:
    step: str  # A name, `.attribute` or `[key]`; empty for the result of a call.
    parent: Any = None


class Transcript:
    """It knows the student's objects by `id`, since their own hash and equality are the student's."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.names: dict[str, str] = {}  # The module of each function or class that a test named, but for exercises.
        self.size = 0  # Of the latest request.
        self.origins: dict[int, _Origin] = {}

    def got(self, value: Any, step: str, parent: Any = None) -> None:
        if isinstance(value, Remote):
            self.origins.setdefault(id(parent), _Origin("..."))  # So that no chain of parents becomes a ring.
            self.origins.setdefault(id(value), _Origin(step, parent))

    @contextmanager
    def calling(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[Call]:
        call = Call(args[0], args[1:], kwargs) if function is call_and_compare else Call(function, args, kwargs)
        self.calls.append(call)
        try:
            yield call
        except (Exception, SystemExit) as error:
            call.raised = raised(error).value
            raise
        finally:
            call.size = call.size or self.size
            if function is getattr and (isinstance(call.result, Remote) or (call.raised and args[1].startswith("_"))):
                self.calls.remove(call)  # Its origin says the same, or it was only pytest looking the object over.
        if function is not getattr:
            self.got(call.result, "")
        if _needs_gradient(call.result):
            call.result.register_hook(call.gradients.append)

    def snippet(self, homes: dict[str, str]) -> str | None:
        """The last call, for reading. `homes` gives each exercise's module."""
        if not self.calls:
            return None
        text, last = _Script(self, self.calls, homes).text(_MAX_LINES), self.calls[-1]
        return with_returned(text, last.seen) if self._gave_data(last) else text

    def with_scripts(self, name: str, homes: dict[str, str]) -> list[Call]:
        """Some of the calls that show what an exercise does, each with its script."""
        ends = [
            end
            for end, call in enumerate(self.calls, 1)
            if call.raised or self._gave_data(call) or _gave_an_object(call)
        ]
        found = []
        for end in ends[:: 1 + len(ends) // _SCRIPTS_EACH]:
            script = _Script(self, self.calls[:end], homes)
            if len(text := script.text()) <= MAX_BYTES and name in script.definitions:
                has_steps = len(script.chosen) > 1 or not isinstance(script.chosen[-1].function, Remote)
                found.append(dataclasses.replace(self.calls[end - 1], script=text, size=len(text), has_steps=has_steps))
        return found

    def _gave_data(self, call: Call) -> bool:
        """Whether the student's code gave something to show. None, from a change to an object, is not that."""
        if isinstance(call.result, Remote) or call.result is NOTHING:
            return False
        if not isinstance(call.function, Remote):
            return call.is_plain and (call.seen is not None or call.function is getattr)
        return call.seen is not None or not self.objects(call)

    def objects(self, call: Call) -> set[int]:
        """The results of earlier calls that this one uses."""
        roots = {id(self._root(value)) for value in _remotes_in([call.function, call.args, call.kwargs])}
        return {root for root in roots if root in self.origins and not self.origins[root].step}

    def _root(self, value: Any) -> Any:
        while (parent := self.origins.get(id(value), _Origin("")).parent) is not None:
            value = parent
        return value


class _Script:
    """The last of some calls, after those that made and changed the objects in it."""

    def __init__(self, transcript: Transcript, calls: list[Call], homes: dict[str, str]) -> None:
        self.transcript, self.homes = transcript, _HOMES | transcript.names | homes
        self.definitions: set[str] = set()  # Of the student's, which it names.
        self.variables: dict[int, str] = {}
        self.preamble: list[str] = []  # The test's own functions that it passes in, and what those use.
        self.needed, self.chosen = transcript.objects(calls[-1]), [calls[-1]]
        for call in reversed(calls[:-1] if self.needed else []):
            is_reader = any(call.function is reader for reader in _READERS)
            if id(call.result) in self.needed or (not is_reader and transcript.objects(call) & self.needed):
                self.needed |= transcript.objects(call)
                self.chosen.insert(0, call)

    def text(self, most_lines: int | None = None) -> str:
        lines, files = [], dict[str, str]()
        for call in self.chosen:
            new = {name: text for name, text in call.files.items() if files.get(name) != text}
            lines += [f"(tmp_path / {name!r}).write_text({text!r})" for name, text in new.items()]
            lines.append(self._last_step(call) if call is self.chosen[-1] else self._step(call))
            files = call.files | call.written
        if most_lines and len(lines) > most_lines:
            lines[2 : 4 - most_lines] = ["# (more calls)"]
        body = "\n".join([*dict.fromkeys(self.preamble), *lines])
        classes = class_homes(argument for call in self.chosen for argument in [*call.args, *call.kwargs.values()])
        return with_imports(f"{MAKE_FOLDER}\n{body}" if "tmp_path" in body else body, classes | self.homes)

    def _step(self, call: Call) -> str:
        text, made = self._expression(call, {}), id(call.result)
        if made in self.needed - self.variables.keys():
            self.variables[made] = f"made{len(self.variables) + 1}" if self.variables else "made"
            return f"{self.variables[made]} = {text}"
        return text

    def _last_step(self, call: Call) -> str:
        """Arguments that are looked at afterwards get names."""
        arguments = [*call.args, *call.kwargs.values()]
        leaves = [value for value in arguments if _needs_gradient(value) and call.gradients]
        named = {id(value): value for value in [*leaves, *(arguments[place] for place in call.changed)]}
        names = {key: f"x{number}" if len(named) > 1 else "x" for number, key in enumerate(named, 1)}
        text = self._expression(call, names)
        if call.size > MAX_BYTES:
            return text
        made = [f"{names[key]} = {source(self._as_code(value, {}))}" for key, value in named.items()]
        if call.gradients:
            shown = [f"{name}.grad" for name in names.values()]
            return "\n".join([*made, text + _backward(call.gradients[-1]), ", ".join(shown)]).strip()
        if not call.has_effects:
            return text
        shown = [names[id(arguments[place])] for place in call.changed] + ["printed.getvalue()"] * bool(call.printed)
        shown += [f"(tmp_path / {name!r}).read_text()" for name in call.written]
        if call.result is not None:
            text, shown = f"result = {text}", ["result", *shown]
        if call.printed:
            text = "with redirect_stdout(StringIO()) as printed:\n    " + text.replace("\n", "\n    ")
        return "\n".join([*made, text, ", ".join(shown)])

    def _expression(self, call: Call, names: dict[int, str]) -> str:
        function, name = call.function, self._name(call.function)
        if call.size > MAX_BYTES:
            return f"{name}(...)  # too large to print"
        args, kwargs = self._as_code((call.args, call.kwargs), names)
        if function is getattr or function is setattr:
            return " = ".join([f"{args[0]}.{args[1]}", *map(source, args[2:])])
        if function is first_items:
            return f"list(islice({args[0]}, {args[1]}))"
        if name in _FORMS and function is getattr(operator, name):
            return _FORMS[name].format(*map(source, args))
        return shorten(call_source(name, args, kwargs), 2 * MAX_BYTES)

    def _name(self, value: Any) -> str:
        if not isinstance(value, Remote):
            return str(value.__name__)
        origin = self.transcript.origins.get(id(value), _Origin("..."))
        if not origin.step:
            return self.variables.get(id(value), "...")
        if origin.parent is None:
            self.definitions.add(origin.step)
            return origin.step
        return self._name(origin.parent) + origin.step

    def _as_code(self, value: Any, names: dict[int, str]) -> Any:
        """With source in the place of each part that `source` could not write."""
        if id(value) in names:
            return Code(names[id(value)])
        if isinstance(value, Remote):
            return Code(self._name(value))
        if type(value) in (list, tuple, set):
            return type(value)(self._as_code(item, names) for item in value)
        if type(value) is dict:
            return {self._as_code(key, names): self._as_code(item, names) for key, item in value.items()}
        if isinstance(value, Path):
            return Code(f"Path({str(value)!r})")
        if inspect.isfunction(value) and value.__name__ not in self.transcript.names:
            with suppress(Exception):  # A function may have no source, and its constants none.
                self.preamble += preamble_of(value, self.homes, set())
                if value.__name__ == "<lambda>":
                    return Code(function_source(value))
                self.preamble.append(function_source(value))
        return value


def _gave_an_object(call: Call) -> bool:
    """From a function. What a constructor keeps inside an object is the student's own choice."""
    return isinstance(call.result, Remote) and getattr(call.function, "_seqcheck_kind", "") in ("function", "method")


def _remotes_in(value: Any) -> Iterator[Remote]:
    if isinstance(value, Remote):
        yield value
    elif type(value) in (list, tuple, set, dict):
        for item in value.items() if type(value) is dict else value:
            yield from _remotes_in(item)


def _needs_gradient(value: Any) -> bool:
    return not isinstance(value, Remote) and getattr(value, "requires_grad", False) is True


def _backward(gradient: Any) -> str:
    """How a test took the gradient of a result."""
    if not bool((gradient == 1).all()):
        return f".backward({shorten(source(gradient), MAX_BYTES)})"
    return ".sum().backward()" if gradient.ndim else ".backward()"
