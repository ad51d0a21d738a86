"""Taking skipped exercises out of source text. What stays keeps its comments and its layout."""

import ast
import copy
import re
from collections.abc import Callable, Collection

from seqcheck.source.statements import Definition
from seqlab.course.stubs import BEGIN, END, definition, definitions, lines_of, tidy, with_definition
from seqlab.course.uses import Code, Symbol, exercise_parts, names_bound, statements, symbols_in


def trim_reference(text: str, module: str, absent: Collection[Symbol], provided: Collection[Symbol]) -> str:
    """A reference module without the absent exercises, and with no markers round the answers that are given."""
    trimmed = text
    for name in definitions(text):
        if (module, name) in absent:
            trimmed = with_definition(trimmed, name, "")
        elif (module, name) in provided:
            lines = [line for line in lines_of(definition(text, name)) if line.strip() not in (BEGIN, END)]
            note = "# This is written for you, and carries no points.\n"
            trimmed = with_definition(trimmed, name, "".join([note, *lines]))
    trimmed = without_imports(trimmed, lambda node, alias: (getattr(node, "module", ""), alias.name) in absent)
    return text if trimmed == text else tidy(trimmed)


def trim_tests(text: str, skipped: Collection[str], imported: Collection[str]) -> str:
    """A file of tests or cases without those of skipped exercises, nor the helpers that only they used.

    Other files use the names in `imported`, so these stay.
    """
    trimmed = without(text, [nodes for name, nodes in exercise_parts(text) if name in skipped])
    return text if trimmed == text else without_unused(trimmed, text, imported)


def without_unused(trimmed: str, whole: str, imported: Collection[str]) -> str:
    """Drop the helpers and imports that served only what was cut from `whole`, but for the names in `imported`."""
    while True:
        unused = _names_used(whole) - _names_used(trimmed) - set(imported)
        orphans = [node for node in statements(trimmed) if _is_helper(node) and names_bound(node) <= unused]
        if not orphans:
            return tidy(without_imports(trimmed, lambda _, alias: (alias.asname or alias.name) in unused))  # noqa: B023
        trimmed = without(trimmed, [[node] for node in orphans])


def without_imports(text: str, unwanted: Callable[[ast.stmt, ast.alias], bool]) -> str:
    lines = text.split("\n")
    for node in reversed(statements(text)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            wanted = [alias for alias in node.names if not unwanted(node, alias)]
            if wanted != node.names:
                shorter = copy.copy(node)
                shorter.names = wanted
                lines[node.lineno - 1 : node.end_lineno] = [ast.unparse(shorter)] if wanted else []
    return "\n".join(lines)


def _is_helper(node: ast.stmt) -> bool:
    """A definition or a constant. `CASES["name"] = ...` binds no name, and is none."""
    is_table = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "CASES"
    return isinstance(node, Definition | ast.Assign | ast.AnnAssign) and bool(names_bound(node)) and not is_table


def _names_used(text: str) -> set[str]:
    """Arguments count, since a test names its fixtures so."""
    body = statements(text)
    arguments = {part.arg for node in body for part in ast.walk(node) if isinstance(part, ast.arg)}
    fixtures = {node.name for node in body if isinstance(node, Definition) and node.decorator_list}
    return {name for node in body for module, name in symbols_in(node, "") if not module} | (arguments & fixtures)


def without(text: str, parts: list[Code]) -> str:
    """Remove runs of statements, and the key and value of entries in a dict."""
    source = text.encode()  # A node's columns count bytes.
    starts = [0, *(match.end() for match in re.finditer(b"\n", source))]
    spans = set()
    for first, last in ((nodes[0], nodes[-1]) for nodes in parts):
        line = min(node.lineno for node in [first, *getattr(first, "decorator_list", [])])
        start = starts[line - 1] + first.col_offset
        end = starts[(last.end_lineno or line) - 1] + (last.end_col_offset or 0)
        spans.add(_widen(source, start, end))
    for start, end in sorted(spans, reverse=True):
        source = source[:start] + source[end:]
    return source.decode()


def _widen(source: bytes, start: int, end: int) -> tuple[int, int]:
    """Take in the comma after some code and, if it has its lines to itself, those and the comments above it."""
    before = re.search(rb"(?m)(^[ \t]*#.*\n)*^[ \t]*\Z", source[:start])
    after = re.match(rb"(?:[\s)]*,)?(?P<rest>[ \t]*(#.*)?(\n|\Z))?", source[end:])
    assert after
    if before and after["rest"] is not None:
        return before.start(), end + after.end()
    return start, end + after.end() - len(after["rest"] or b"")
