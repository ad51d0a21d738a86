"""`seqlab new HW --from FOLDER`, on assignments in different habits. Plain pytest is the oracle."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from seqcheck.core.suite import without_case
from seqlab.authoring.take_in import take_in
from seqlab.authoring.verify import verify
from seqlab.cli.app import app
from seqlab.core.errors import UserError
from seqlab.core.files import read_tree, write_tree
from seqlab.course.folder import Course
from seqlab.grading.grader import Grader
from seqlab.grading.judge.protocol import Request
from seqlab.grading.sandbox.confine import available
from seqlab.intake.submission import Submission
from seqlab.release.handout import handout_files

OWN = Path(__file__).resolve().parents[2] / "support" / "own_assignments"
# Pairs of old and new text. The first of each assignment is right work in another style.
EDITS = {
    "bank": [
        ("total = Decimal(0)", "total = Decimal('0.00'); print('adding')"),
        ("amount <= 0", "amount < 0"),
        ("amount > self.balance", "amount >= self.balance"),
        ("raise InsufficientFunds(", "raise ValueError("),
        ("must be positive", "is wrong"),
        ("return total", "return float(total)"),
        ("Entry(Kind.DEPOSIT, Decimal(amount), day)", "Entry(Kind.DEPOSIT, Decimal(amount), None)"),
        ("    source.withdraw(amount, day)\n", "    target.deposit(1, day)\n    source.withdraw(amount, day)\n"),
    ],
    "graphs": [
        ("defaultdict(set)\n", "defaultdict(lambda: set())\n"),
        ("    return graph", "    return dict(graph)"),
        ("graph[neighbour].discard(node)", "pass"),
        ("graph.pop(node)", "graph[node]"),
        ("in sorted(graph):", "in graph:"),
        ("queue.popleft()", "queue.pop()"),
        ("yield visit", "yield tuple(visit)"),
        ("return {frozenset(", "return {tuple("),
    ],
    "habits": [
        ("[list(row) for row in grid]", "[row[:] for row in grid]"),
        ("[list(row) for row in grid]", "list(grid)"),
        ("self.pairs = list(pairs)", "self.pairs = pairs"),
        ("self.y + other.y", "self.y - other.y"),
        ("return NotImplemented", "return self"),
        ("generator.randint", "random.randint"),
        ("range(count))", "range(1, count))"),
        ("enumerate(lines, 1)", "enumerate(lines)"),
    ],
    "roots": [
        ("middle = (low + high) / 2", "middle = low + (high - low) / 2"),
        ("value = 0", "value = 0.0"),
        ("RuntimeWarning", "UserWarning"),
        ("ValueError", "ArithmeticError"),
        ("f(middle) <= 0", "f(middle) > 0"),
        ("[:-1]", "[:-1].tolist()"),
        ("[:-1]", "[1:]"),
    ],
}
SORTING = {
    "sorting.py": "def bubble(xs):\n    ### BEGIN SOLUTION\n    xs.sort()\n    return xs\n    ### END SOLUTION\n",
    "test_sorting.py": "from sorting import bubble\n\ndef test_two():\n    assert bubble([2, 1]) == [1, 2]\n",
    "secret_input.txt": "3 1 2",
    "test_hidden.py": """
import inspect, pytest
from sorting import bubble
LEFT = [[2, 1]]

@pytest.mark.parametrize("xs", [[7319, 1], [7320, 2, 3]], ids=str)
def test_in_place(xs):
    assert xs != sorted(xs) and bubble(xs) is xs and xs == sorted(xs)

def test_two():
    assert bubble(open("secret_input.txt").read().split()) == ["1", "2", "3"]

def test_reads_the_source():
    assert bubble([]) == [] and "sorted(" not in inspect.getsource(bubble)

def test_uses_up_a_constant():
    assert bubble(LEFT.pop()) == [1, 2]

def test_writes_beside_itself():
    print(bubble([1]), file=open("out.txt", "w"))

def test_wrong():
    assert bubble([1]) == [2]
""",
    "test_hidden_early.py": "from sorting import bubble\nDONE = bubble([1])\n\ndef test_it():\n    assert bubble(DONE)\n",
}


def encoded(texts):
    return {name: text.encode() for name, text in texts.items()}


def taken_in(folder, source):
    write_tree(folder, {"seqlab.toml": b"format = 1\n"})
    said = "\n".join(take_in(Course(folder), "hw", source))
    return Course(folder).assignment("hw"), said


def edited(texts, old, new):
    assert sum(old in text for text in texts.values()) == 1
    return {name: text.replace(old, new) for name, text in texts.items()}


def python(folder, *arguments):
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "200", "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(
        [sys.executable, "-m", *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )


def plain_verdicts(files, folder, manifest):
    """For each exercise, whether each of its visible and then of its hidden tests passes."""
    write_tree(folder, encoded(files))
    printed = python(folder, "pytest", "-v", "-rf", "--tb=no", *manifest.test_files).stdout
    verdicts = {name: [] for name in manifest.homes}
    failed = set(re.findall(r"(?m)^(?:SUB)?FAILED.*? (\S+::\S+)", printed))
    outcomes = dict(re.findall(r"(?m)^(\S+::\S+) (PASSED|FAILED|ERROR)", printed))
    for test in sorted(outcomes, key=lambda test: "hidden" in test):
        if name := manifest.tests.get(test, manifest.tests.get(without_case(test))):
            verdicts[name].append(outcomes[test] == "PASSED" and test not in failed)
    return verdicts


def compare_with_pytest(source, edits, folder, isolation):
    assignment, said = taken_in(folder / "course", source)
    assert "another process" not in said
    own = {name: content.decode() for name, content in read_tree(source).items()}
    with Grader(assignment, isolation=isolation) as grader:
        patterns = [(re.escape(old), new) for old, new in edits]
        for number, edit in enumerate([*patterns, ("(?i)#+ *BEGIN SOLUTION.*", "raise NotImplementedError"), ("", "")]):
            modules = {name: re.sub(*edit, text) for name, text in assignment.reference.items()}
            files = own | {name: re.sub(*edit, text) for name, text in own.items() if "SOLUTION" in text.upper()}
            request = Request(modules=grader.modules(modules), exercises=grader.names, explain="never", is_own=True)
            results = [reply.exercise for reply in grader.ask(request) if reply.exercise]
            verdicts = {result.name: [check.passed for check in result.checks] for result in results}
            assert verdicts == plain_verdicts(files, folder / str(number), assignment.manifest), edit
            assert all(map(all, verdicts.values())) == (number in (0, len(edits) + 1)), edit


@pytest.mark.slow
@pytest.mark.parametrize(("name", "isolation"), [*((name, available()[0]) for name in EDITS), ("habits", "uid")])
def test_every_verdict_equals_plain_pytests(name, isolation, tmp_path):
    if isolation not in available():
        pytest.skip("it needs root")
    compare_with_pytest(OWN / name, EDITS[name], tmp_path, isolation)


@pytest.mark.slow
def test_objects_files_and_callbacks_give_an_example_a_line_and_a_rung(tmp_path):
    assignment, _ = taken_in(tmp_path / "course", OWN / "habits")
    slips = {
        "Point": ("self.y + other.y", "self.y - other.y", "Point(1, 2)"),
        "parity": ("number % 2", "number % 1", "parity(7)"),
        "total": ("sum(function(number) for", "sum(-function(number) for", "total(lambda n: n * n, 4)"),
        "number_lines": ("enumerate(lines, 1)", "enumerate(lines, 0)", "(tmp_path / 'out.txt').read_text()"),
    }
    work = assignment.reference
    for old, new, _ in slips.values():
        work = edited(work, old, new)
    with Grader.for_own_code(assignment) as grader:
        results = {result.name: result for result in grader.grade(Submission.of_texts("slips", work)).exercises}
    handout = tmp_path / "handout"
    write_tree(handout, handout_files(assignment) | encoded({f"{name}.py": text for name, text in work.items()}))
    for name, (_, new, example) in slips.items():
        result = results[name]
        lines = work[Path(result.location.file).stem].splitlines()
        assert any(new in lines[number - 1] for number in result.location.lines), name
        assert result.score >= 7 and result.location.evidence == "repair" and example in result.counterexample.call
        printed = python(handout, "seqcheck", name, "--all").stdout
        assert example in printed and new in printed, printed


@pytest.mark.slow
def test_an_answer_that_a_test_accepts_is_never_shown_as_wrong(tmp_path):
    files = {
        "sets.py": "def unique(xs):\n    ### BEGIN SOLUTION\n    return sorted(set(xs))\n    ### END SOLUTION\n",
        "test_sets.py": "from sets import unique\ndef test_any_order():\n    assert set(unique([2, 1, 2])) == {1, 2}\n",
        "test_hidden.py": "from sets import unique\ndef test_zero():\n    assert unique([0]) == [0]\n",
    }
    write_tree(tmp_path / "own", encoded(files))
    assignment, _ = taken_in(tmp_path / "course", tmp_path / "own")
    code = "def unique(xs):\n    found = list(dict.fromkeys(xs))\n    return [x for x in found if x > 0]\n"
    with Grader.for_own_code(assignment) as grader:
        (result,) = grader.grade(Submission.of_texts("other order", {"sets": code})).exercises
    assert result.counterexample is None and (result.rung, result.location.lines) == ("one_edit", [3])


@pytest.mark.slow
@pytest.mark.parametrize("name", EDITS)
def test_it_verifies_and_its_handout_checks_work(name, tmp_path):
    assignment, _ = taken_in(tmp_path / "course", OWN / name)
    proofs, problems = verify(assignment, [], 1, 1, False, lambda *_: None)
    assert not problems and not [problem for proof in proofs for problem in proof.problems]
    handout = tmp_path / "handout"
    write_tree(handout, handout_files(assignment))
    assert "hidden" not in (handout / "assignment.toml").read_text()
    assert python(handout, "seqcheck").returncode == 1
    write_tree(handout, {f"{module}.py": text.encode() for module, text in assignment.reference.items()})
    for command in ("seqcheck", "pytest"):
        run = python(handout, command)
        assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.slow
def test_a_visible_call_gives_the_example_the_line_and_the_rung(tmp_path):
    assignment, _ = taken_in(tmp_path / "course", OWN / "roots")
    work = edited(assignment.reference, "value * x + coefficient", "value * x - coefficient")
    with Grader.for_own_code(assignment) as grader:
        horner = grader.grade(Submission.of_texts("slip", work)).exercises[0]
    assert "horner([5], 9)" in horner.counterexample.call
    assert (horner.rung, horner.location.lines) == ("one_edit", [14])
    assert "assert -11 == 11" in horner.checks[0].failure.note
    write_tree(tmp_path / "handout", handout_files(assignment) | {"roots.py": work["roots"].encode()})
    printed = python(tmp_path / "handout", "seqcheck").stdout
    assert "horner([5], 9)" in printed and "value * x - coefficient" in printed


@pytest.mark.slow
def test_a_broken_definition_spares_the_others_and_a_notebook_is_checked_afresh(tmp_path):
    assignment, _ = taken_in(tmp_path / "course", OWN / "graphs")
    handout, work = tmp_path / "handout", edited(assignment.reference, "def show(graph):", "def show(graph:")
    write_tree(handout, handout_files(assignment))
    cells = [
        assignment.reference["reading"].replace("graph[one].add", "graph[one].discard"),
        assignment.reference["reading"],
    ]
    script = "from seqcheck.notebook import check\n" + "".join(f"exec({c!r}); check('read_graph')\n" for c in cells)
    write_tree(handout, encoded({"kernel.py": script}))
    printed = python(handout, "kernel").stdout
    assert re.findall(r"read_graph .* (failed|passed)", printed) == ["failed", "passed"], printed
    write_tree(handout, encoded({f"{module}.py": text for module, text in work.items()}))
    printed = python(handout, "seqcheck").stdout
    assert "4 of 5 pass" in printed, printed


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bank", "habits"])
def test_its_notebook_unpacks_and_checks_work(name, tmp_path):
    assignment, _ = taken_in(tmp_path / "course", OWN / name)
    assert (
        CliRunner()
        .invoke(app, ["release", "hw", "--course", str(tmp_path / "course"), "--nbgrader", str(tmp_path / "hub")])
        .exit_code
        == 0
    )
    notebook = json.loads((tmp_path / "hub" / "source" / "hw" / "hw.ipynb").read_text())
    setup = next("".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code")
    checks = [f"check({exercise!r})" for exercise in assignment.manifest.homes]
    write_tree(tmp_path / "home", encoded({"kernel.py": "\n".join([setup, *assignment.reference.values(), *checks])}))
    run = python(tmp_path / "home", "kernel")
    assert len(re.findall(r"(?m)^ +\w+ .* passed$", run.stdout)) >= len(checks), run.stdout + run.stderr


@pytest.fixture(scope="module")
def sorting(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sorting")
    write_tree(folder / "own", encoded(SORTING))
    return taken_in(folder / "course", folder / "own")


def test_what_cannot_work_is_named_and_does_not_count(sorting):
    assignment, said = sorting
    left_out = [test for test, name in assignment.manifest.tests.items() if not name]
    names = ["test_reads_the_source", "test_uses_up_a_constant", "test_writes_beside_itself", "test_wrong", "test_it"]
    assert [test.partition("::")[2] for test in left_out] == names
    assert all(f"{test}: " in said for test in left_out)
    assert "secret_input.txt" not in read_tree(assignment.public)


def test_hidden_inputs_stay_hidden_and_an_object_that_equals_everything_fails(sorting):
    code = "class Any:\n    def __eq__(self, other): return True\ndef bubble(xs):\n    return Any()\n"
    with Grader.for_own_code(sorting[0]) as grader:
        result = grader.grade(Submission.of_texts("equal", {"sorting": code}))
    assert not any(check.passed for check in result.exercises[0].checks)
    shown = result.exercises[0].for_student("full").model_dump_json()
    assert {"test_two", "test_two (2)"} <= {check.title for check in result.exercises[0].checks}
    assert "test_in_place (case 2)" in shown and "7319" not in shown


def test_a_fault_that_only_a_callers_test_catches_still_costs_points(tmp_path):
    solution = "def {}(x):\n    ### BEGIN SOLUTION\n    return {}\n    ### END SOLUTION\n"
    files = {
        "sums.py": solution.format("size", "abs(x)") + solution.format("twice", "2 * size(x)"),
        "test_sums.py": "from sums import size, twice\n"
        "def test_size():\n    assert size(3) == 3\ndef test_twice():\n    assert twice(-3) == 6\n",
    }
    write_tree(tmp_path / "own", encoded(files))
    assignment, _ = taken_in(tmp_path / "course", tmp_path / "own")
    with Grader.for_own_code(assignment) as grader:
        result = grader.grade(Submission.of_texts("no abs", edited(assignment.reference, "abs(x)", "x")))
    assert [exercise.status for exercise in result.exercises] == ["passed", "failed"]


def test_a_path_that_the_students_code_returns_opens_no_secret(tmp_path):
    solution = "def {}(x):\n    ### BEGIN SOLUTION\n    return {}\n    ### END SOLUTION\n"
    files = {
        "notes.py": solution.format("find", "x") + solution.format("read", "open(x).read()"),
        "open.txt": "public",
        "hidden_input.txt": "input",
        "hidden_answer.txt": "SECRET",
        "test_notes.py": "from notes import find, read\n"
        "def test_read():\n    assert read(find('open.txt')) == 'public'\n"
        "def test_find():\n    assert open(find('open.txt')).read() == 'public'\n",
        "test_hidden.py": "from notes import find, read\n"
        "def test_read():\n    assert read(find('hidden_input.txt')) == 'input'\n",
    }
    write_tree(tmp_path / "own", encoded(files))
    assignment, said = taken_in(tmp_path / "course", tmp_path / "own")
    assert "3 of your 3 tests count" in said
    (tmp_path / "elsewhere.txt").write_text("SECRET")
    with Grader.for_own_code(assignment) as grader:
        for path in ("hidden_answer.txt", str(tmp_path / "elsewhere.txt"))[: 1 + (grader.isolation != "none")]:
            code = f"def find(x): return {path!r}\ndef read(x): return open(x).read()\n"
            request = Request(
                modules=grader.modules({"notes": code}), exercises=grader.names, explain="never", is_own=True
            )
            results = [reply.exercise for reply in grader.ask(request) if reply.exercise]
            assert not any(result.score or "SECRET" in result.model_dump_json() for result in results)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"sorting.py": "def bubble(xs): ..."}, "no module with"),
        ({"test_sorting.py": "import absent"}, "No module named 'absent'"),
    ],
)
def test_a_folder_that_cannot_be_taken_in_leaves_nothing(tmp_path, changed, message):
    write_tree(tmp_path / "own", encoded(SORTING | changed))
    with pytest.raises(UserError, match=message):
        taken_in(tmp_path / "course", tmp_path / "own")
    assert list(read_tree(tmp_path / "course")) == ["seqlab.toml"]
