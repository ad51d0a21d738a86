"""Public cases, the small inputs that serve as counterexamples, and the outcome of running code on one."""

import ast
import copy
import datetime
import enum
import functools
import inspect
import math
import runpy
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import CodeType
from typing import Any, Literal

from seqcheck.core.checks import agree, expect_unchanged, plain
from seqcheck.core.display import brief
from seqcheck.core.errors import Mismatch, builtin_classes
from seqcheck.core.manifest import Manifest

View = Callable[[Any], Any]
Note = str | Callable[[Any, Any], str]  # A function gets the expected and the actual value, as JSON data.
Ending = Literal["returned", "raised", "ran on", "broke a promise", "malformed", "anything"]
MAKE_FOLDER = "tmp_path = Path(mkdtemp())"  # The first step of a script that has files.
AN_OBJECT = {"object": True}  # In an outcome, a part that is more than data.
_TOLERANCE = 1e-4  # Both relative and absolute. Right solutions may compute in float32.
_KNOWN_BY_THEIR_TEXT = (bytes, complex, enum.Enum, datetime.date, datetime.time, datetime.timedelta)
_LARGEST = 50_000  # Items of a result. No small input has a larger one.


@dataclass(frozen=True)
class Outcome:
    """What code did on one case."""

    ending: Ending
    value: Any = None  # The result as JSON data, or the class of the exception.
    shown: str = ""  # The same, for reading.
    remark: str = ""  # An exception with the student's line, or the promise that was broken.

    def matches(self, other: "Outcome") -> bool:
        return other.ending == "anything" or (self.ending == other.ending and alike(self.value, other.value))

    @property
    def is_telling(self) -> bool:
        """Whether two programs are unlikely to share it by chance. Many faults raise IndexError, or give False."""
        return self.ending == "broke a promise" or (self.ending == "returned" and _is_telling(self.value))


def alike(actual: Any, expected: Any) -> bool:
    """The tests' own notion of equal, to about four digits."""
    return agree(actual, expected, _TOLERANCE, _TOLERANCE)


def as_json(value: Any) -> Any:
    """A value that has been through `plain`, with all that JSON lacks written in some other way."""
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted((as_json(plain(item)) for item in value), key=repr)
    if isinstance(value, float):
        return float(f"{value:.7g}") if math.isfinite(value) else str(value)
    if isinstance(value, int) and abs(value) > 2**63:
        return hex(value)
    if value is None or isinstance(value, str | int):
        return value
    return repr(value) if isinstance(value, _KNOWN_BY_THEIR_TEXT) else AN_OBJECT


def _is_telling(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_is_telling, value))
    return value not in (None, 0, 1, "", "nan", "inf", "-inf", {}, AN_OBJECT)


@dataclass(frozen=True, eq=False)
class Case:
    """One call of the exercise, unless it has a `scenario` to run."""

    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    scenario: Callable[..., Any] | None = None
    note: Note = ""
    view: View = plain
    exercise: str = ""
    stage: int = 0
    keeps_arguments: bool = False
    script: str = ""  # Its source, where it comes from a test.
    is_accepted: bool = False  # The code passes that test, so an outcome unlike the reference's may be right too.

    @functools.cached_property
    def takes(self) -> list[str]:
        """The student's definitions that it runs."""
        return list(inspect.signature(self.scenario).parameters) if self.scenario else [self.exercise]

    def run(self, definition_of: Callable[[str], Any]) -> Any:
        definitions = list(map(definition_of, self.takes))
        if self.scenario:
            with _copied_constants(self.scenario):
                return self.scenario(*definitions)
        (function,) = definitions
        args, kwargs = _copy_of(self.args), {name: _copy_of(value) for name, value in self.kwargs.items()}
        return expect_unchanged(function, *args, **kwargs) if self.keeps_arguments else function(*args, **kwargs)

    def returned(self, result: Any, show: bool = True) -> Outcome:
        shown = brief(result) if show else ""
        try:
            part = result if self.view is plain else self.view(result)
            if not _is_huge(part):
                return Outcome("returned", as_json(plain(part)), shown)
        except Exception:  # A view is written for results of the right form.
            pass
        return Outcome("malformed", None, shown)


def raised(error: BaseException, remark: str = "") -> Outcome:
    if isinstance(error, Mismatch):
        return Outcome("broke a promise", error.note, "", error.note)
    kind = builtin_classes(error)[0]
    return Outcome("raised", kind, f"raises {kind}", remark)


def _is_huge(result: Any, depth: int = 3) -> bool:
    """A quick guess, from a few parts. Each axis of an array would become another level of lists."""
    if isinstance(result, int | float):
        return False
    if isinstance(result, list | tuple):
        parts = [*result[:2], *result[-1:]] if depth and len(result) <= _LARGEST else []
        return len(result) > _LARGEST or any(_is_huge(part, depth - 1) for part in parts)
    if isinstance(result, str):
        return len(result) > _LARGEST
    shape = result.shape if hasattr(type(result), "shape") else ()
    return math.prod(size or 1 for size in shape) * len(shape) > _LARGEST


def _copy_of(value: Any) -> Any:
    """A deep copy. A search makes thousands, and `deepcopy` alone would take a third of its time."""
    if type(value) in (list, tuple):
        return type(value)([item if type(item) in (str, int, float) else _copy_of(item) for item in value])
    is_plain_tensor = getattr(value, "requires_grad", None) is False
    return value.clone() if is_plain_tensor else copy.deepcopy(value)


@contextmanager
def _copied_constants(scenario: Callable[..., Any]) -> Iterator[None]:
    """Code that changes its arguments must not spoil the constants that later cases share."""
    namespace = scenario.__globals__
    constants = {name: namespace[name] for name in _constants_of(scenario)}
    namespace.update({name: _copy_of(value) for name, value in constants.items()})
    try:
        yield
    finally:
        namespace.update(constants)


@functools.lru_cache(512)
def _constants_of(scenario: Callable[..., Any]) -> list[str]:
    """The globals in capitals that it may read, directly or through the helpers beside it."""
    namespace, codes, names = scenario.__globals__, [scenario.__code__], set[str]()
    for code in codes:
        new = namespace.keys() & set(code.co_names) - names
        names |= new
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        codes += [namespace[name].__code__ for name in new if inspect.isfunction(namespace[name])]
    return [name for name in names if name.isupper() and not inspect.ismodule(namespace[name])]


def case(*args: Any, note: Note = "", view: View = plain, **kwargs: Any) -> Case:
    """One call of the exercise. `view` picks the part of the result that has only one right value."""
    return Case(args, kwargs, note=note, view=view)


def scenario(function: Callable[..., Any], note: Note = "", view: View = plain) -> Case:
    """Several steps, as a function whose parameters name the student's definitions. Its docstring is the note."""
    return Case(scenario=function, note=note or inspect.getdoc(function) or "", view=view)


def case_of(script: str, exercise: str, manifest: Manifest) -> Case:
    """From source that a student could run: imports, then any steps, and last the expression that is judged."""
    statements = ast.parse(script).body
    imports = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
    own = [node for node in imports if getattr(node, "module", None) in manifest.modules]
    takes = [alias.name for node in own for alias in node.names]
    *steps, last = [ast.unparse(node) for node in statements if node not in imports]
    body = "\n".join([*steps, f"return {last}" if isinstance(statements[-1], ast.Expr) else last])
    if steps[:1] == [MAKE_FOLDER]:  # A search runs it thousands of times, so the folder must go again.
        body = _in_block(
            "with __import__('tempfile').TemporaryDirectory() as folder", body.replace("mkdtemp()", "folder")
        )
    namespace: dict[str, Any] = {}
    preamble = [ast.unparse(node) for node in imports if node not in own]
    exec("\n".join([*preamble, _in_block(f"def script({', '.join(takes)})", body)]), namespace)
    match statements[-1]:
        case ast.Expr(ast.Call(ast.Name(called))) if takes == [called] == [exercise] and not steps:
            return namespace["script"](lambda *args, **kwargs: Case(args, kwargs, script=script))
    return Case(scenario=namespace["script"], script=script)


def _in_block(head: str, body: str) -> str:
    return f"{head}:\n{textwrap.indent(body, '    ')}"


def in_stages(entries: list[Any], exercise: str, manifest: Manifest) -> list[Case]:
    """An exercise's entries of `CASES` as one list. Each entry is a stage: a case, a function, or a list of those."""
    keeps_arguments = "unchanged_arguments" in manifest.promises_of(exercise)
    cases = []
    for stage, entry in enumerate(entries):
        for item in entry if isinstance(entry, list) else [entry]:
            made = item if isinstance(item, Case) else scenario(item)
            cases.append(replace(made, exercise=exercise, stage=stage, keeps_arguments=keeps_arguments))
    return cases


def read_cases(folder: Path, manifest: Manifest) -> dict[str, list[Case]]:
    """The cases of each exercise, from `tests/cases.py`."""
    path = folder / "tests" / "cases.py"
    entries = runpy.run_path(str(path), run_name=path.stem).get("CASES", {}) if path.exists() else {}
    return {name: in_stages(entries.get(name, []), name, manifest) for name in manifest.homes}
