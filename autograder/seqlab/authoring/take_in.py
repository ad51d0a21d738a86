"""`seqlab new HW --from FOLDER`: an assignment from modules with solution markers and their ordinary pytest files."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import tomlkit

from seqcheck.core.manifest import IMPORTED_AS, MANIFEST, Exercise
from seqcheck.core.suite import without_case
from seqcheck.core.text import shorten
from seqcheck.source.imports import top_of
from seqlab.authoring import survey
from seqlab.authoring.packages import Packages
from seqlab.authoring.scaffold import POINTS, check_assignment_name
from seqlab.authoring.survey import Surveyed
from seqlab.core.errors import UserError
from seqlab.core.files import read_text, read_tree, write_atomically, write_tree
from seqlab.course.folder import Course
from seqlab.course.stubs import definitions, solution_blocks
from seqlab.course.uses import imports, reach
from seqlab.grading.grader import Grader
from seqlab.grading.judge.protocol import Request

_MARKER = re.compile(r"(?mi)^([ \t]*)#+ *(BEGIN|END) SOLUTION[ #]*$")
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")
_SETTINGS = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", MANIFEST)  # A handout's own.
_SECRET = re.compile("hidden|solution", re.IGNORECASE)
_SURVEY_SECONDS = 900
_USUAL = ["numpy"]  # Under plain pytest nothing would stop a student from using it.
_SLOWER = 8  # How many times as long as the reference a right solution may take.
Needs = dict[str, set[str]]


def take_in(course: Course, hw: str, source: Path) -> list[str]:
    """Returns what to tell the author. If it fails, the course is as it was."""
    check_assignment_name(hw)
    public, secret = course.root / "assignments" / hw, course.root / "solutions" / hw
    if public.exists() or secret.exists():
        raise UserError(f"{hw} exists already. Choose another name.")
    folder = _Folder(source)
    tests, seconds = folder.tests, dict[str, float]()
    try:
        write_tree(secret, {f"{name}.py": text.encode() for name, text in folder.modules.items()})
        write_tree(secret / "hidden", folder.hidden)
        write_tree(public, {"README.md": f"# {hw}\n".encode()} | folder.public)
        while True:  # A test that cannot count changes what is inferred from the others.
            about, needs = _infer(tests, folder.calls, list(folder.homes))
            write_atomically(public / MANIFEST, _manifest(hw, folder, about, needs, seconds))
            if _all_work_in_grading(course, hw, tests, about, seconds):
                break
        assignment = course.assignment(hw)
        write_tree(public, {name: text.encode() for name, text in assignment.generated.items()})
    except BaseException:
        shutil.rmtree(public, ignore_errors=True)
        shutil.rmtree(secret, ignore_errors=True)
        raise
    return list(_account(hw, folder, tests, about, needs))


class _Folder:
    """An author's folder, sorted into reference modules, public files and hidden ones."""

    def __init__(self, source: Path) -> None:
        environments = tuple(f"{path.parent.name}/" for path in source.glob("*/pyvenv.cfg"))
        self.files = {name: content for name, content in read_tree(source).items() if not name.startswith(environments)}
        texts = {name: read_text(source / name) for name in self.files if name.endswith(".py")}
        self.test_files = [name for name in texts if _TEST_FILE.fullmatch(PurePosixPath(name).name)]
        marked = [name for name in texts if _MARKER.search(texts[name]) and name not in self.test_files]
        if not (marked and self.test_files):
            lacking = "pytest file, such as test_x.py" if marked else "module with '### BEGIN SOLUTION'"
            raise UserError(f"{source} has no {lacking}." if source.is_dir() else f"There is no folder {source}.")
        texts |= {name: _MARKER.sub(lambda m: f"{m[1]}### {m[2].upper()} SOLUTION", texts[name]) for name in marked}
        solved = {name: _solved_in(texts[name], source / name) for name in marked}
        found = self._survey(solved)
        self.tests = [Surveyed(**test) for test in found["tests"]]
        self.calls: list[tuple[str, str]] = found["needs"]  # One definition, and another that it calls.
        self.paths: dict[str, str] = {}  # Of each module with solutions.
        self.modules: dict[str, str] = {}
        self.homes: dict[str, str] = {}  # The module of each definition that holds a solution.
        packages = Packages(found["imported"], marked, self.test_files, texts)
        moved = {name: (PurePosixPath(name).stem, texts[name]) for name in marked} | packages.moved()
        self.renamed = {name: f"{module}.py" for name, (module, _) in moved.items() if "/" in name}
        for name in marked:
            self._add_module(name, *moved[name], solved[name])
        for name in packages.files.values():
            self.files.pop(name, None)
        self.files |= {f"{module}.py": text.encode() for name, (module, text) in moved.items() if name not in marked}
        self.public: dict[str, bytes] = {}
        self.hidden: dict[str, bytes] = {}
        self._sort(texts)
        self.hidden_inputs = [name for name in found["opened"] if name in self.hidden and not name.endswith(".py")]
        self.public |= {name: text.encode() for name, text in packages.for_the_tests().items()}
        for old, new in self.renamed.items() if "README.md" in self.public else ():
            self.public["README.md"] = self.public["README.md"].replace(old.encode(), new.encode())
        own = {part.removesuffix(".py") for name in texts for part in name.split("/")}
        used = {top_of(module) for text in texts.values() for module, _ in imports(text)}
        package_of = {module: package for package, module in IMPORTED_AS.items()}
        libraries = used - own - sys.stdlib_module_names - {"", "pytest", "_pytest"}
        self.requires = sorted(package_of.get(module, module) for module in libraries)

    def _add_module(self, path: str, module: str, text: str, solved: list[str]) -> None:
        if module == "__init__" or module in self.paths:
            raise UserError(f"{path} holds solutions, so it needs a name of its own, for the top of the handout.")
        for name in self.homes.keys() & solved:
            raise UserError(f"{module}.py and {self.homes[name]}.py both have a {name}. Rename one of them.")
        self.paths[module], self.modules[module] = path, text
        self.homes |= dict.fromkeys(solved, module)

    def _sort(self, texts: dict[str, str]) -> None:
        """A helper or a data file that only hidden files mention is hidden too."""
        rest = [name for name in self.files if name not in self.paths.values() and name not in _SETTINGS]
        hidden = {name for name in rest if _SECRET.search(name)}
        hidden_words = "\n".join(texts[name] for name in texts if name in hidden)
        others = {
            name: self.files[name].decode(errors="replace") for name in self.files if name.endswith((".py", ".md"))
        }
        beside_modules = {PurePosixPath(name).parent for name in self.paths.values()}
        for name, path in zip(rest, map(PurePosixPath, rest)):
            mention = re.compile(rf"\b{re.escape(path.name.removesuffix('.py'))}\b")
            is_wanted = any(mention.search(text) for other, text in others.items() if other not in {*hidden, name})
            is_helper = name not in self.test_files and path.name not in ("conftest.py", "__init__.py")
            if name in hidden or (is_helper and mention.search(hidden_words) and not is_wanted):
                self.hidden[name] = self.files[name]
            else:  # Given modules follow the student's to the top of the handout.
                is_given = is_helper and path.suffix == ".py" and path.parent in beside_modules
                self.public[path.name if is_given else name] = self.files[name]

    def _survey(self, watched: dict[str, list[str]]) -> dict[str, Any]:
        """Run plain pytest on a copy. `watched` has the definitions with solutions in each file."""
        with tempfile.TemporaryDirectory() as temporary:
            copy = Path(temporary).resolve()
            write_tree(copy, self.files | {survey.FILE: json.dumps(watched).encode()})
            folders = {str(copy / above) for name in watched for above in Path(name).parents}
            folders = {folder for folder in folders if folder == str(copy) or not Path(folder, "__init__.py").exists()}
            folders |= {str(copy / above) for name in self.test_files for above in Path(name).parents}
            paths = os.pathsep.join(filter(None, [*sorted(folders), os.environ.get("PYTHONPATH")]))
            environment = os.environ | {
                "PYTHONPATH": paths,
                "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
                "PYTEST_ADDOPTS": "",
            }
            command = [sys.executable, "-m", "pytest", "-q", "-p", survey.__name__, "-c", os.devnull, "--tb=short"]
            command += [f"--rootdir={copy}", f"--confcutdir={copy}", "--import-mode=importlib", *self.test_files]
            try:
                run = subprocess.run(
                    command, cwd=copy, env=environment, capture_output=True, text=True, timeout=_SURVEY_SECONDS
                )
            except subprocess.TimeoutExpired:
                raise UserError(f"The tests did not finish in {_SURVEY_SECONDS} seconds.") from None
            found: dict[str, Any] = json.loads((copy / survey.FILE).read_text())
        if "needs" not in found or "ERROR collecting" in run.stdout:
            raise UserError(f"pytest cannot run these tests:\n{(run.stdout + run.stderr)[-2000:]}")
        return found


def _solved_in(text: str, path: Path) -> list[str]:
    """The definitions that hold a solution."""
    begins = [begin for begin, _ in solution_blocks(text, path)]
    return [name for name, lines in definitions(text).items() if any(lines.start < n <= lines.stop for n in begins)]


def _infer(tests: list[Surveyed], calls: list[tuple[str, str]], names: list[str]) -> tuple[dict[str, str], Needs]:
    """The exercise of each test that counts, and what each exercise needs, in the order of work."""
    needs: Needs = {name: set() for name in names}

    def with_needs(name: str) -> set[str]:
        return reach([name], needs.__getitem__)

    for caller, callee in calls:
        if caller not in with_needs(callee):
            needs[caller].add(callee)
    for test in tests:
        if not (test.doubt or test.calls or test.setup):
            test.doubt = "it calls nothing that holds a solution"
    about = {}
    for test in [test for test in tests if not test.doubt]:
        used = [*test.setup, *test.calls]
        named = [name for name in used if _letters(name) in _letters(test.id.partition("::")[2])]
        chosen = max(named, key=len) if named else max(test.calls or used, key=names.index)
        while later := [name for name in used if name != chosen and chosen in with_needs(name)]:
            chosen = later[0]  # Or a fault in that one would cost points here, where nothing can stand in for it.
        about[test.id] = chosen
        needs[chosen] |= set(used) - {chosen}
    tested = [name for name in names if name in about.values()]
    if not tested:
        raise UserError("\n".join(["No test can count:", *(f"  {test.id}: {test.doubt}" for test in tests)]))
    reached = {name: with_needs(name).intersection(tested) - {name} for name in tested}
    ordered: Needs = {}
    while ready := [name for name in tested if name not in ordered and reached[name] <= ordered.keys()]:
        ordered[ready[0]] = reached[ready[0]]
    return about, ordered


def _letters(name: str) -> str:
    return name.replace("_", "").lower()


def _manifest(hw: str, folder: _Folder, about: dict[str, str], needs: Needs, seconds: dict[str, float]) -> str:
    for module in folder.modules.keys() - {folder.homes[name] for name in needs}:
        raise UserError(f"{folder.paths[module]} holds solutions, but no test that can count is about it.")
    exercises = []
    for name, needed in needs.items():
        entry: dict[str, object] = {"name": name, "module": folder.homes[name], "points": POINTS}
        if needed:
            entry["needs"] = [other for other in needs if other in needed]
        sides = {test.partition("::")[0] in folder.public for test in about if about[test] == name}
        if len(sides) == 1:
            entry["visible_share"] = int(sides.pop())
        if name in seconds:
            entry["seconds"] = seconds[name]
        exercises.append(entry)
    cases = defaultdict(list)
    for test in folder.tests:
        cases[without_case(test.id)].append(test)
    table = tomlkit.table()
    table.comment('The exercise that each test is about. A test with "" does not count.')
    for whole, group in cases.items():
        is_uniform = len({about.get(test.id) for test in group}) == 1
        for key, test in [(whole, group[0])] if is_uniform else [(test.id, test) for test in group]:
            table[key] = about.get(test.id, "")
    heading = re.match(r"\s*# +(.+)", folder.public.get("README.md", b"").decode("utf-8-sig", errors="replace"))
    head = {"format": 1, "title": heading[1].strip() if heading else hw, "requires": folder.requires}
    head["allows"] = [name for name in _USUAL if name not in folder.requires]
    if folder.hidden_inputs:
        head["hidden_inputs"] = folder.hidden_inputs
    return tomlkit.dumps(head | {"exercises": exercises, "tests": table})


def _all_work_in_grading(
    course: Course, hw: str, tests: list[Surveyed], about: dict[str, str], seconds: dict[str, float]
) -> bool:
    """Grade the reference, and note a doubt on each test that it fails there.

    It is graded twice, since a test that changes its own constants would fail the second student. An exercise that
    leaves too little time for a slower solution gets more, in `seconds`.
    """
    counting = [test for test in tests if test.id in about]
    with Grader.for_own_code(course.assignment(hw)) as grader:
        modules = grader.modules({})
        request = Request(seed=grader.seed, modules=modules, exercises=grader.names, explain="never", is_own=True)
        try:
            replies = [reply for _ in range(2) for reply in grader.ask(request)]
        except UserError as error:
            in_file = [test for test in counting if f": {test.id.partition('::')[0]} could not be" in str(error)]
            for test in in_file:
                test.doubt = f"its file does not load in grading ({str(error).splitlines()[-1]})"
            if not in_file:
                raise
            return False
    needed = {reply.exercise.name: math.ceil(_SLOWER * reply.seconds) for reply in replies if reply.exercise}
    if more := {name: each for name, each in needed.items() if each > Exercise.seconds and name not in seconds}:
        seconds |= more
        return False
    for result in [reply.exercise for reply in replies if reply.exercise]:
        own = [test for test in counting if about[test.id] == result.name]
        own.sort(key=lambda test: not (course.root / "assignments" / hw / test.id.partition("::")[0]).exists())
        for test, check in zip(own, result.checks, strict=True):
            if not check.passed and check.failure:
                errors = re.findall(r"(?m)^\w*Error: .*", check.traceback)
                cause = errors[-1] if errors else check.failure.note.partition("\n")[0]
                test.doubt = f"it fails once the student's code is in another process ({shorten(cause.strip(), 160)})"
        if result.status != "passed" and not any(test.doubt for test in own):
            raise UserError(f"Your {result.name} does not run in grading. {result.summary}")
    return not any(test.doubt for test in counting)


def _account(hw: str, folder: _Folder, tests: list[Surveyed], about: dict[str, str], needs: Needs) -> Iterator[str]:
    yield f"{hw} has these exercises, and {len(about)} of your {len(tests)} tests count:"
    for name in needs:
        hidden = [test.partition("::")[0] in folder.hidden for test in about if about[test] == name]
        yield f"  {name}: {hidden.count(False)} visible and {hidden.count(True)} hidden"
    for name in folder.homes:
        if name not in needs:
            yield f"Students write {name} too. No test is about it, so it has no points of its own."
    if doubted := [test for test in tests if test.doubt]:
        yield "These tests do not count, so they cost no student a point:"
        yield from (f"  {test.id}: {test.doubt}" for test in doubted)
    for old, new in folder.renamed.items():
        yield f"{old} is {new} in the handout."
    libraries = ["the standard library", *dict.fromkeys([*folder.requires, *_USUAL])]
    yield f"Students may import {', '.join(libraries)}. To change that, edit `requires` and `allows`."
    yield f"Students will get the stubs and: {', '.join(folder.public)}"
    yield f"These stay secret: {', '.join(folder.hidden) or 'nothing but your solutions'}"
    yield f"Check the points in assignments/{hw}/{MANIFEST}. Then run: seqlab verify {hw}"
