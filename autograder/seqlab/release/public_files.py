"""An assignment's public folder as the course has tailored it: its manifest, its visible tests, cases and nudges."""

from dataclasses import replace

import tomlkit
from pydantic import TypeAdapter

from seqcheck.core.errors import Broken
from seqcheck.core.manifest import MANIFEST, Manifest
from seqcheck.explain.nudges import NUDGES, parse_nudges
from seqcheck.source.program import text_of
from seqlab.core.errors import UserError
from seqlab.core.files import read_tree
from seqlab.course.folder import Assignment
from seqlab.course.trimming import trim_tests
from seqlab.course.uses import statements, taken_from


def public_files(assignment: Assignment) -> dict[str, bytes]:
    """Without the generated files and the given modules, which a handout gets from the assignment itself."""
    manifest, plan = assignment.manifest, assignment.plan
    left_out = {*assignment.generated, *(f"{name}.py" for name in plan.unusable)}
    files = {name: content for name, content in read_tree(assignment.public).items() if name not in left_out}
    _check_nudges(assignment, text_of(files.get(NUDGES, b"")))
    if manifest == plan.selection.whole and not manifest.tests:
        return files
    if not manifest.earlier:
        files = {name: content for name, content in files.items() if not name.startswith("tests/stand_ins/")}
    tests = {name: text_of(content) for name, content in files.items() if _is_in_tests(name)}
    trimmed = _trimmed(tests, manifest.skipped)
    files = {name: content for name, content in files.items() if name not in tests}
    files |= {name: text.encode() for name, text in trimmed.items()}
    if NUDGES in files:
        nudges = tomlkit.parse(text_of(files[NUDGES]))
        for name in nudges.keys() & set(manifest.skipped):
            del nudges[name]
        files[NUDGES] = tomlkit.dumps(nudges).encode()
    # A test that is marked in some roundabout way is still there, and the kit must know to ignore it.
    remaining = [
        name for name in manifest.skipped if any(f'"{name}"' in t or f"'{name}'" in t for t in trimmed.values())
    ]
    visible = {test: name for test, name in manifest.tests.items() if test.partition("::")[0] in files}
    listed = {test: name if name in manifest.homes else "" for test, name in visible.items()}
    shown = replace(manifest, skipped=remaining, tests=listed, hidden_inputs=[])
    table = TypeAdapter(Manifest).dump_python(shown, exclude_defaults=True)
    if plan.selection.whole.earlier:
        table.setdefault("earlier", {})  # The author's own scripts may read it.
    return files | {MANIFEST: tomlkit.dumps(table).encode()}


def _check_nudges(assignment: Assignment, text: str) -> None:
    try:
        unknown = parse_nudges(text).keys() - assignment.plan.selection.whole.homes.keys()
    except Broken as error:
        raise UserError(f"{assignment.name}: {error}") from None
    if unknown:
        raise UserError(f"{assignment.name}: {NUDGES} has nudges for '{min(unknown)}', which is not an exercise.")


def _is_in_tests(name: str) -> bool:
    return name.rpartition("/")[0] == "tests" and name.endswith(".py")


def _trimmed(tests: dict[str, str], skipped: list[str]) -> dict[str, str]:
    """The files that have something left to do."""
    kept = {}
    for name, text in tests.items():
        module = name.removeprefix("tests/").removesuffix(".py")
        shared = taken_from(module, tests.values())
        trimmed = trim_tests(text.replace("\r\n", "\n"), skipped, shared)
        has_tests = any(getattr(node, "name", "").lower().startswith("test") for node in statements(trimmed))
        if has_tests or shared or trimmed == text or not module.startswith("test_"):
            kept[name] = trimmed
    return kept
