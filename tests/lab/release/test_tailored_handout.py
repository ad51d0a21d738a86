"""A handout follows the course's tailoring, and never contradicts the grader."""

import json
import os
import re
import subprocess
import sys

import pytest
from conftest import unpacked
from platform_course import YEARS, make_course
from typer.testing import CliRunner

from seqcheck.core.manifest import read_manifest
from seqlab.cli import app
from seqlab.core.errors import UserError
from seqlab.core.exercise_result import Check, ExerciseResult
from seqlab.core.files import read_tree, write_tree
from seqlab.core.result import Result
from seqlab.course.folder import CORE, Course
from seqlab.course.stubs import definition, with_definition
from seqlab.platforms.gradescope.results import gradescope_results
from seqlab.release.handout import handout_files
from seqlab.release.readme import tailored_readme


@pytest.fixture(scope="module")
def bundled(course, tmp_path_factory):
    root = tmp_path_factory.mktemp("bundled")
    for side in ("assignments", "solutions"):
        write_tree(root / side, read_tree(course.root / side))
    return root


@pytest.fixture
def dates(tmp_path):
    root = make_course(tmp_path).root
    write_tree(root / "assignments/dates", {name: t.encode() for name, t in tailor(root, "dates").generated.items()})
    return root


def tailor(root, name, lines=""):
    (root / "seqlab.toml").write_text(f"format = 1\n[assignments.{name}]\n{lines}\n")
    return Course(root).assignment(name)


def texts(assignment):
    files = unpacked(handout_files(assignment, hints=""))
    return {name: content.decode() for name, content in files.items()}


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_bundled_readmes_raise_no_doubts(course):
    for name in course.names:
        readme = tailored_readme(course.assignment(name))
        assert readme.doubts == [] and "<!--" not in readme.text
        assert "That makes 100 autograded points" in readme.text


@pytest.mark.parametrize("name", ["hw1_spans", "hw2_hmm", "hw3_emissions", "hw4_crf"])
def test_the_core_course_has_no_trace_of_the_rest(bundled, name):
    (bundled / "seqlab.toml").write_text("format = 1\n" + (bundled / CORE).read_text())
    assignment = Course(bundled).assignment(name)
    files = texts(assignment)
    for skipped in assignment.manifest.skipped:
        assert [
            name for name, text in files.items() if re.search(rf'[`"]{skipped}[`"]|(?m:^def {skipped}\()', text)
        ] == []
    assert not {"concepts.py", "answers.md", "experiment.py", "tests/test_concepts.py"} & files.keys()
    assert tailored_readme(assignment).doubts == []


def test_a_change_of_points_raises_no_doubt_about_a_bundled_readme(course, bundled):
    for name in course.names:
        assert tailored_readme(tailor(bundled, name, "check = 5")).doubts == []


def test_a_handout_says_what_its_requirements_leave_out(course):
    assert "install scipy or tqdm yourself" in texts(course.assignment("hw4_crf"))["README.md"]


def test_the_core_course_decodes_and_builds_the_model(bundled):
    (bundled / "seqlab.toml").write_text("format = 1\n" + (bundled / CORE).read_text())
    assert list(Course(bundled).assignment("hw2_hmm").manifest.homes) == ["fit_hmm", "forward", "viterbi"]
    assert "81,991" in tailored_readme(Course(bundled).assignment("hw3_emissions")).text


def test_a_solved_handout_passes_with_the_graders_points(bundled, tmp_path):
    lines = "only = ['span_f1', 'one_sequence']\ngive = ['bio_decode']\npoints = { span_f1 = 20, one_sequence = 2 }"
    assignment = tailor(bundled, "hw1_spans", lines)
    files = texts(assignment)
    assert list(assignment.given) == ["bio"] and "NotImplementedError" not in files["bio.py"]
    assert "(2 points)" in files["answers.md"] and "strict_or_lenient" not in files["answers.md"]
    answer = definition(assignment.reference["metrics"], "span_f1")
    solved = with_definition(files["metrics.py"], "span_f1", answer)
    write_tree(tmp_path, handout_files(assignment, hints="") | {"metrics.py": solved.encode()})
    assert read_manifest(tmp_path).exercises == assignment.manifest.exercises
    run = subprocess.run([sys.executable, "-m", "seqcheck"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0 and re.search(r"span_f1 +4.00 / +4.00", run.stdout), run.stdout


def test_an_answer_is_given_although_it_shares_a_step_with_an_exercise(bundled):
    text = texts(tailor(bundled, "hw2_hmm", "give = ['forward']"))["hmm.py"]
    assert "NotImplementedError" not in definition(text, "forward")
    assert "NotImplementedError" in definition(text, "viterbi")


def test_an_answer_is_not_given_while_it_holds_that_of_an_exercise(dates):
    rule = "leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)\n    return"
    replace(dates / "solutions/dates/days.py", "secret_extra = int(is_leap(year))\n    return", rule)
    replace(dates / "solutions/dates/days.py", "return COMMON + secret_extra", "return leap + COMMON")
    replace(dates / "solutions/dates/years.py", YEARS.splitlines()[-2].strip(), f"{rule} leap")
    with pytest.raises(UserError, match=r"days.py holds the answer at .*, in is_leap"):
        texts(tailor(dates, "dates", "give = ['days_in']"))


def test_a_question_needs_its_experiment(bundled):
    with pytest.raises(UserError, match="keeps unseen_words, which cannot do without sample"):
        texts(tailor(bundled, "hw2_hmm", "skip = ['sample']"))
    assert "experiment.py" in texts(tailor(bundled, "hw2_hmm", "give = ['sample']"))
    files = texts(tailor(bundled, "hw5_ner", "skip = ['vote', 'cheap_labels']"))
    assert "decoder_study.py" in files and "label_study.py" not in files and "--study labels" not in files["README.md"]


def test_a_docstring_may_not_refer_to_what_is_absent(dates):
    replace(dates / "solutions/dates/years.py", "366 days.", "366 days, as `days_in` counts them.")
    with pytest.raises(UserError, match=r"Reword is_leap in .*years\.py"):
        texts(tailor(dates, "dates", "skip = ['days_in']"))


UNMARKED = """# Dates

Count the days. Then `days_in` adds them up.

## Exercises

| File | Exercise | What it does | Points |
|---|---|---|---|
| `years.py` | `is_leap` | Finds a leap year | 10 |
| `days.py` | `days_in` | Counts | 5 |
| | | **Autograded** | **15** |

That makes 15 autograded points. Have fun.

## The experiment

```sh
# Run it:
python experiment.py
```
"""


def test_a_readme_without_markup_keeps_its_prose_and_the_doubtful_lines_are_listed(dates):
    path = dates / "assignments/dates/README.md"
    path.write_text(UNMARKED)
    assert tailored_readme(tailor(dates, "dates")).doubts == []
    readme = tailored_readme(tailor(dates, "dates", "skip = ['days_in', 'why']\npoints.is_leap = 7"))
    assert "| `years.py` | `is_leap` | Finds a leap year | 7 |\n\nThat makes 7 autograded points." in readme.text
    assert all(line in readme.text for line in UNMARKED.splitlines() if not line.startswith("|"))
    assert readme.doubts == [
        f"{path}:3: Count the days. Then `days_in` adds them up.",
        f"{path}:13: That makes 15 autograded points. Have fun.",
        f"{path}:19: python experiment.py",
    ]


def test_a_readme_without_a_table_gets_one(dates):
    text = tailored_readme(tailor(dates, "dates", "extra = ['days_in']")).text
    assert "| `days_in` | `days.py` | Count the days of a year | 5 (extra credit) |" in text
    assert "10 autograded points, and up to 5 more" in text and "`why` (3 points)" in text


def test_markup_keeps_sections_and_passages_for_what_is_set(dates):
    marked = "# D\nA<!-- if days_in --> B<!-- end --><!-- if days_in or why --> C<!-- end -->\n"
    marked += "## E <!-- if is_leap and days.py -->\nF\n### G\nH\n## I <!-- if is_leap -->\nJ\n"
    (dates / "assignments/dates/README.md").write_text(marked)
    assert tailored_readme(tailor(dates, "dates", "skip = ['days_in']")).text.startswith("# D\nA C\n## I\nJ\n")
    assert tailored_readme(tailor(dates, "dates")).text.startswith("# D\nA B C\n## E\nF\n### G\nH\n## I\nJ\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<!-- if day_in -->a<!-- end -->", "Did you mean 'days_in'"),
        ("<!-- if why -->", "needs an"),
        ("<!-- end -->", "has no"),
    ],
)
def test_bad_markup_is_named(dates, text, message):
    (dates / "assignments/dates/README.md").write_text(f"# D\n{text}\n")
    with pytest.raises(UserError, match=rf"README\.md.*{message}"):
        tailored_readme(tailor(dates, "dates"))


@pytest.mark.parametrize(
    ("name", "old", "source"),
    [("days.py", "Count the days", "solutions/dates/days.py"), ("answers.md", "Why are", "dates/assignment.toml")],
)
def test_an_edit_to_a_generated_file_stops_the_release(dates, name, old, source):
    replace(dates / "assignments/dates" / name, old, "Mine")
    (dates / "solutions/dates/days.py").touch()
    with pytest.raises(UserError, match=rf"(?s)has been edited.*Mine.*Make it in \S*{source}"):
        texts(tailor(dates, "dates"))


def test_an_outdated_or_untailored_stub_does_not(dates):
    replace(dates / "solutions/dates/years.py", "Say whether", "Tell whether")
    files = texts(tailor(dates, "dates", "skip = ['days_in']"))
    assert "Tell whether" in files["years.py"] and "Generated" not in files["years.py"] and "days.py" not in files


def test_without_a_stamp_any_difference_is_an_edit(dates):
    stub = dates / "assignments/dates/days.py"
    stub.write_text(tailor(dates, "dates").stubs["days"])
    assert tailor(dates, "dates").generated["days.py"] == stub.read_text() == texts(tailor(dates, "dates"))["days.py"]
    replace(stub, "Count", "Add up")
    os.utime(stub, (1e9, 1e9))
    with pytest.raises(UserError, match="has been edited"):
        texts(tailor(dates, "dates"))


def test_the_notebook_has_only_what_is_set(bundled, monkeypatch):
    pytest.importorskip("nbformat")
    from seqlab.platforms.nbgrader.notebook import source_notebook

    monkeypatch.setattr("seqlab.grading.grader.Grader.hints_file", lambda _: "")  # It would run every mistake.

    assignment = tailor(bundled, "hw1_spans", "only = ['is_valid_sequence']\ngive = ['is_valid_transition']")
    cells = source_notebook(assignment).cells
    assert [cell.metadata.nbgrader.grade_id for cell in cells if cell.metadata.get("nbgrader", {}).get("grade")] == [
        "is_valid_sequence"
    ]
    assert "bio_decode" not in json.dumps(cells)
    assert any("def is_valid_transition" in cell.source and "SOLUTION" not in cell.source for cell in cells)


def test_gradescope_counts_extra_credit_outside_the_maximum(course):
    checks = [Check(title="A test", hidden=False, points=5, passed=True)]
    both = [
        ExerciseResult(name=name, score=5, max_score=5, status="passed", checks=checks, extra=name == "more")
        for name in ("usual", "more")
    ]
    result = Result(assignment="dates", student="keen", score=5, max_score=5, exercises=both)
    results = gradescope_results(result, course.settings)
    assert results["score"] == 10
    assert [(test["score"], test["max_score"]) for test in results["tests"]] == [(5, 5), (5, 0)]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("solutions/dates/hidden/test_dates.py", "[366, 365]", "[365, 365]"),
        ("assignments/dates/tests/test_dates.py", "(2024), 366", "(2024), 365"),
    ],
    ids=["hidden", "visible"],
)
def test_nothing_is_released_while_the_reference_fails_a_test(name, old, new, dates, tmp_path_factory):
    replace(dates / name, old, new)
    out = tmp_path_factory.mktemp("out")
    places = ["--out", out / "handout", "--nbgrader", out / "nbgrader", "--gradescope", out / "autograder.zip"]
    with pytest.raises(UserError, match=r"(?s)reference of dates fails its own tests.*days_in"):
        CliRunner().invoke(app, ["release", "dates", *map(str, [*places, "--course", dates])], catch_exceptions=False)
    assert not list(out.iterdir())
