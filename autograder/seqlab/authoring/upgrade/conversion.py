"""Rewriting tests that use what only version 1.0 had: probes, `call`, `@smallest` and `seqcheck.checks`.

A probe is a program, so it has to be run to see what it does. That happens in a process of its own, which runs this
module on a scratch copy of the course.
"""

import ast
import functools
import importlib
import inspect
import re
import runpy
import subprocess
import sys
import textwrap
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from seqcheck.core import checks
from seqcheck.core.display import call_source, class_homes, with_imports
from seqcheck.core.suite import seed_globals
from seqlab.core.errors import UserError
from seqlab.core.files import read_text
from seqlab.course.folder import Course
from seqlab.course.stubs import tidy
from seqlab.course.trimming import without, without_imports, without_unused
from seqlab.course.uses import imports, names_bound, names_in, retired_names, statements, symbols_in

Probe = Callable[[Any], Any]
_SECONDS = 300
_TOLERANCE = 1e-4  # As for the outcomes of public cases.
_LONGEST_CASE = 2000  # Characters. Beyond that, the code that makes the arguments reads better than their values.
_CALL = '''def call(name, *args, **kwargs):
    """A function of `student` that calls one definition once."""
    from copy import deepcopy

    return lambda student: getattr(student, name)(*deepcopy(args), **deepcopy(kwargs))
'''


def convert_names(text: str, imported: set[str]) -> str:
    """A file without its searches, with a `call` of its own, and with the checks under their present name.

    Other files use the names in `imported`, so these stay.
    """
    retired = retired_names(text)
    if "smallest" in retired:
        text = without_unused(_without_searches(text, imported), text, imported)
    if "call" in retired:
        text = _after_imports(re.sub(r"\bseqcheck\.call\b", "call", text), f"\n\n{_CALL}")
    if ("seqcheck", "checks") in imports(text):
        text = _after_imports(text, f"from {checks.__package__} import checks")
    text = re.sub(r"\bseqcheck\.checks\b", checks.__name__, text)
    return without_imports(text, _is_retired_import).lstrip("\n")


def _after_imports(text: str, code: str) -> str:
    """The text with some code below its first run of imports."""
    end = 0
    for node in statements(text):
        if isinstance(node, ast.Import | ast.ImportFrom):
            end = node.end_lineno or node.lineno
        elif end:
            break
    lines = text.split("\n")
    return "\n".join([*lines[:end], code, *lines[end:]])


def _is_retired_import(node: ast.stmt, alias: ast.alias) -> bool:
    return getattr(node, "module", "") == "seqcheck" and alias.name in ("call", "smallest", "checks")


def _without_searches(text: str, imported: set[str]) -> str:
    """A search carries no points, and its inputs are many and may have ties, so it cannot become public cases."""
    called = imported | {name for node in statements(text) for _, name in symbols_in(node, "")}
    unwanted: list[ast.stmt | ast.expr] = []
    for function in ast.walk(ast.parse(text)):
        if isinstance(function, ast.FunctionDef):
            marks = {ast.unparse(mark).partition("(")[0].rpartition(".")[2]: mark for mark in function.decorator_list}
            if "smallest" in marks:
                has_other_use = "exercise" in marks or function.name in called or function.col_offset > 0
                unwanted.append(marks["smallest"] if has_other_use else function)
    return re.sub(r"(?m)^[ \t]*@\n?(?=\s*(@|def ))", "", without(text, [[node] for node in unwanted]))


def convert_probes(copy: Course, hw: str) -> str:
    """The text of an assignment's `tests/cases.py`, once its probes are in it."""
    command = [sys.executable, "-P", "-m", __name__, str(copy.root), hw]
    try:
        done = subprocess.run(
            command, cwd=copy.root, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise UserError(f"assignments/{hw}/tests/probes.py did not end within {_SECONDS} seconds.") from None
    if done.returncode:
        cause = "".join(done.stderr.splitlines()[-1:])
        raise UserError(f"assignments/{hw}/tests/probes.py cannot be converted to public cases: {cause}")
    return read_text(copy.root / f"assignments/{hw}/tests/cases.py")


class _CaseWriter:
    """Writes a plain call as a `case`, and any other probe as a scenario that runs it.

    A probe only chose a hint, but a case tells a student that they are wrong. So right solutions must agree on it.
    """

    def __init__(self, probes_text: str, homes: dict[str, str], alternatives: list[Path]) -> None:
        self.text, self.homes, self.alternatives = probes_text, homes, alternatives
        self.table = [node for node in statements(probes_text) if "PROBES" in names_in(node)]
        self.imports = {"case": "seqcheck", "SimpleNamespace": "types"}
        self.scenarios: list[str] = []

    def entry(self, exercise: str, probes: list[Probe]) -> str:
        lines = []
        for number, probe in enumerate(probes):
            reference = _Solution(self.homes, None)
            right = reference.outcome_of(probe)
            others = {folder.name: _Solution(self.homes, folder).outcome_of(probe) for folder in self.alternatives}
            if styles := [style for style, outcome in others.items() if not _are_alike(outcome, right)]:
                lines.append(f"# Probe {number + 1} is left out: the alternative '{styles[0]}' gives another result.")
            else:
                names = list(dict.fromkeys([exercise, *reference.names_taken]))
                lines.append(f"{self._case(exercise, probe) or self._scenario(exercise, number, names)},")
        return f'CASES["{exercise}"] = [[\n' + textwrap.indent("\n".join(lines), "    ") + "\n]]"

    def _case(self, exercise: str, probe: Probe) -> str | None:
        """None unless the probe only calls its exercise, on values that can be written out."""
        if getattr(probe, "__qualname__", "") != "call.<locals>.<lambda>":
            return None
        made_from = inspect.getclosurevars(probe).nonlocals
        with suppress(Exception):
            args, kwargs = made_from["args"], made_from["kwargs"]
            source, classes = call_source("case", args, kwargs), class_homes([*args, *kwargs.values()])
            written: dict[str, Any] = {"case": lambda *args, **kwargs: (args, kwargs)}
            exec(with_imports(f"values = {source}", classes), written)
            is_faithful = repr(written["values"]) == repr((args, kwargs)) and not kwargs.keys() & {"note", "view"}
            if is_faithful and made_from["name"] == exercise and len(source) < _LONGEST_CASE:
                self.imports |= classes
                return source
        return None

    def _scenario(self, exercise: str, number: int, names: list[str]) -> str:
        """Write a function of the definitions in `names` that runs one probe, and return its name."""
        expression = self._expression(exercise, number)
        source = ast.unparse(expression) if expression else f'probes()["{exercise}"][{number}]'
        if isinstance(expression, ast.Lambda | ast.IfExp | ast.BoolOp):
            source = f"({source})"
        student = ", ".join(f"{name}={name}" for name in names)
        title = f"{exercise}_case_{number + 1}"
        body = f"    student = SimpleNamespace({student})\n    return {source}(student)\n"
        self.scenarios.append(f"def {title}({', '.join(names)}):\n{body}")
        return title

    def _expression(self, exercise: str, number: int) -> ast.expr | None:
        """The code that makes one probe, where the table is written out as one dict."""
        match self.table:
            case [ast.Assign(value=ast.Dict(keys=keys, values=values))] if all(keys):
                entry = {getattr(key, "value", None): value for key, value in zip(keys, values)}.get(exercise)
                if isinstance(entry, ast.List) and not any(isinstance(item, ast.Starred) for item in entry.elts):
                    return entry.elts[number]
                return entry and ast.Subscript(entry, ast.Constant(number), ast.Load())
        return None

    def helpers(self, values: dict[str, Any]) -> str:
        """What the scenarios need of the old file, which has left these `values`."""
        if not self.scenarios:
            return ""
        text = _with_defs(without(self.text, [[node] for node in self.table]), values).rstrip()
        if any("return probes()" in scenario for scenario in self.scenarios):
            table = "\n".join([*map(ast.unparse, self.table), "return PROBES"])
            text += "\n\n\ndef probes():\n" + textwrap.indent(re.sub(r"\bPROBES\b", "table", table), "    ")
        return tidy(text).rstrip()


class _Solution:
    """The reference or an alternative in the place of `student`. It notes which definitions a probe asks for."""

    def __init__(self, homes: dict[str, str], alternative: Path | None) -> None:
        self._homes, self._alternative = homes, alternative
        self.names_taken: list[str] = []

    def __getattr__(self, name: str) -> Any:
        module = self._homes[name]
        self.names_taken.append(name)
        own = _globals_of(self._alternative / f"{module}.py") if self._alternative else {}
        return own[name] if name in own else getattr(importlib.import_module(module), name)

    def outcome_of(self, probe: Probe) -> Any:
        seed_globals()
        try:
            return checks.plain(probe(self))
        except Exception as error:  # A probe may be meant to raise.
            return {"raises": next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")}


@functools.cache
def _globals_of(path: Path) -> dict[str, Any]:
    return runpy.run_path(str(path), run_name=path.stem) if path.exists() else {}


def _are_alike(one: Any, other: Any) -> bool:
    return repr(one) == repr(other) or checks.agree(one, other, _TOLERANCE, _TOLERANCE)


def _with_defs(text: str, values: dict[str, Any]) -> str:
    """`name = lambda ...` becomes a `def`, since only that can be shown to a student as a step of an example."""
    lines = text.split("\n")
    for node in reversed(statements(text)):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if inspect.isfunction(values.get(name)):
                body = f"    return ({ast.unparse(value)})(*args, **kwargs)"
                lines[node.lineno - 1 : node.end_lineno] = [f"def {name}(*args, **kwargs):", body]
    return "\n".join(lines)


def _defined(text: str) -> set[str]:
    return names_bound(*(node for node in statements(text) if not isinstance(node, ast.Import | ast.ImportFrom)))


def _renamed(text: str, taken: set[str]) -> str:
    """The text, with other names for those of its definitions whose names are taken."""
    tree = ast.parse(text)
    clashes = _defined(text) & taken - {"call", "PROBES"}
    for node in ast.walk(tree):
        for field in ("id", "name", "arg"):  # Of a use, a definition and a parameter.
            if getattr(node, field, None) in clashes and not isinstance(node, ast.keyword | ast.alias):
                setattr(node, field, f"{getattr(node, field)}_2")
    return ast.unparse(tree) if clashes else text


def _write_cases(course: Course, hw: str) -> None:
    """An exercise that has cases keeps those alone, since its probes were not in use."""
    plan, tests = course.plan(hw), course.root / "assignments" / hw / "tests"
    references = dict.fromkeys(plan.path(module).parent for module in plan.homes)
    sys.path[:0] = map(str, [tests, *references, tests.parent, course.root / "assignments/common"])
    path = tests / "cases.py"
    existing, cases = read_text(path) if path.exists() else "", _globals_of(path).get("CASES")
    homes = {name: module for module, text in plan.reference.items() for name in _defined(text)}
    probes_text = _renamed(read_text(tests / "probes.py"), _defined(existing) | homes.keys())
    (tests / "probes.py").write_text(probes_text, "utf-8")
    values = _globals_of(tests / "probes.py")

    alternatives = sorted(course.root.glob(f"solutions/{hw}/alternatives/*/"))
    writer, probes = _CaseWriter(probes_text, homes, alternatives), values["PROBES"]
    wanted = [name for name in plan.selection.whole.homes if probes.get(name) and not (cases or {}).get(name)]
    entries = [writer.entry(name, probes[name]) for name in wanted]
    table = "\n".join(entries if cases is not None else ["CASES = {}", *entries])
    body = "\n\n".join([*writer.scenarios, table])
    parts = [existing.rstrip(), writer.helpers(values), with_imports(body, writer.imports)]
    path.write_text("\n\n\n".join(filter(None, parts)) + "\n", "utf-8")


if __name__ == "__main__":
    _write_cases(Course(Path(sys.argv[1])), sys.argv[2])
