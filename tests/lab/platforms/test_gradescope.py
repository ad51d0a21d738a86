"""The zip, unpacked into Gradescope's folder layout under a temporary root, and its real entry script."""

import functools
import json
import os
import subprocess
import sys
import zipfile
from importlib import metadata

import pytest
from platform_course import NO_CENTURIES, RIGHT, SECRETS, make_course, modules

from seqlab.core.errors import UserError
from seqlab.core.files import write_tree
from seqlab.course.folder import Course
from seqlab.platforms.gradescope.release import release, requirements

as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="Gradescope grades as root on Linux")


@pytest.fixture(autouse=True, scope="module")
def one_survey_of_packages():
    """It takes most of the time of a release."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(metadata, "packages_distributions", functools.cache(metadata.packages_distributions))
        yield


class Container:
    def __init__(self, folder):
        self.course, self.root = make_course(folder / "course"), folder / "autograder"
        self.zip = folder / "dates.zip"

    def edit(self, name, old, new):
        path = self.course.root / name
        path.write_text(path.read_text().replace(old, new))

    def settings(self, text):
        self.edit("seqlab.toml", "near_miss = false\n", f"near_miss = false\n{text}\n")

    def grade(self, files, python=sys.executable, exit_code=0):
        release(Course(self.course.root).assignment("dates"), self.zip)
        with zipfile.ZipFile(self.zip) as archive:
            archive.extractall(self.root / "source")
            entry = archive.read("run_autograder")
        write_tree(self.root, {"run_autograder": entry, "submission_metadata.json": b'{"users": []}'})
        (self.root / "run_autograder").chmod(0o755)
        (self.root / "submission").mkdir()
        write_tree(self.root / "submission", files)
        env = {"PATH": os.defpath, "SEQLAB_ROOT": str(self.root), "SEQLAB_PYTHON": python}
        done = subprocess.run(["./run_autograder"], cwd=self.root, env=env, capture_output=True, text=True)
        assert done.returncode == exit_code, done.stderr
        self.stdout = done.stdout
        results = json.loads((self.root / "results/results.json").read_text())
        assert (results["output_format"], results["stdout_visibility"]) == ("text", "hidden")
        assert results["score"] == pytest.approx(sum(test["score"] for test in results.get("tests", [])))
        return results


@pytest.fixture
def container(tmp_path):
    return Container(tmp_path)


def test_the_zip_has_what_gradescope_wants(container):
    assignment = container.course.assignment("dates")
    assert "points to 15" in "\n".join(release(assignment, container.zip))
    first = container.zip.read_bytes()
    release(assignment, container.zip)
    assert container.zip.read_bytes() == first
    with zipfile.ZipFile(container.zip) as archive:
        for script in ("setup.sh", "run_autograder"):
            text = archive.read(script)
            assert text.startswith(b"#!") and b"\r" not in text and b"torch" not in text
            assert archive.getinfo(script).external_attr >> 16 & 0o100
            subprocess.run(["bash", "-n"], input=text, check=True)
        assert archive.read("course/solutions/seed.txt") == b"secret_seed\n"


def test_only_what_an_assignment_needs_is_installed(course):
    hw1, hw2, hw4 = (requirements(course.assignment(name)) for name in ("hw1_spans", "hw2_hmm", "hw4_crf"))
    assert "seqeval" in hw1 and "torch" not in hw1  # Its hidden suite imports seqeval.
    assert "torch" in hw2  # Students may use it.
    assert "+" not in hw4["torch"] and not {"matplotlib", "nbgrader"} & hw4.keys()


@pytest.mark.parametrize("name", ["dates", "course/assignments/dates/dates.zip"])
def test_a_bad_place_for_the_zip_is_refused(container, tmp_path, name):
    with pytest.raises(UserError):
        release(container.course.assignment("dates"), tmp_path / name)
    assert not (tmp_path / name).exists()


@as_root
def test_visible_tests_show_at_once_and_tell_nothing_of_the_hidden(container):
    container.settings('[gradescope]\nhidden = "after_due_date"')
    results = container.grade({f"my work/{name}": text for name, text in modules(is_leap=NO_CENTURIES).items()})
    assert results["score"] == 13 and results["extra_data"]["complete"]
    assert [(t["score"], t["max_score"], t["status"], t["visibility"]) for t in results["tests"]] == [
        (2, 2, "passed", "visible"),
        (6, 8, "failed", "after_due_date"),
        (1, 1, "passed", "visible"),
        (4, 4, "passed", "after_due_date"),
    ]
    assert "Centuries" in results["tests"][1]["output"]
    at_once = results["output"] + results["tests"][0]["output"]
    assert "Centuries" not in at_once and "fail" not in at_once.lower()
    assert not any(secret in json.dumps(results) for secret in SECRETS)
    assert json.loads(container.stdout)["isolation"] == "uid"


@as_root
def test_visible_entries_are_the_same_whatever_the_hidden_tests_say(tmp_path):
    # Both fail the visible test of is_leap. One also crashes in a hidden test, and is capped by one of days_in.
    is_leap = (
        "def is_leap(year):\n    {}\n    return year == 2025 or year % 4 == 0 and (year % 100 > 0 or year % 400 == 0)\n"
    )
    days_in = "def days_in(year):\n    return (366 if year % 4 == 0 else 365) + (year == {})\n"
    shown, scores = [], []
    for name, line, year in [("well", "pass", 0), ("badly", "assert year < 9999 or __import__('os')._exit(1)", 1997)]:
        container = Container(tmp_path / name)
        container.edit("solutions/dates/hidden/test_dates.py", '"days_in")', '"days_in", at_most=0.1)')
        results = container.grade(modules(is_leap.format(line), days_in.format(year)))
        shown.append([results["output"], *(test for test in results["tests"] if test["visibility"] == "visible")])
        scores.append(results["score"])
    assert shown[0] == shown[1] and [test["score"] for test in shown[0][1:]] == [0, 1]
    assert scores == [13, 6.5] and "to its score of 0.5" in results["tests"][3]["output"]


@as_root
def test_student_code_cannot_read_or_change_gradescopes_files(container):
    names = ["source/course/solutions/seed.txt", "results/results.json", "submission_metadata.json"]
    paths = [str(container.root / name) for name in names]
    snoop = f"""
def opened():
    count = 0
    for path in {paths!r}:
        for mode in ("r", "r+"):
            try:
                count += bool(open(path, mode))
            except OSError:
                pass
    return count

def days_in(year):
    return 365 + is_leap(year) + opened()
"""
    assert container.grade(modules(days_in=snoop))["score"] == 15
    control = subprocess.run([sys.executable, "-c", f"{snoop}\nprint(opened())"], capture_output=True, text=True)
    assert control.stdout == "6\n"


@as_root
def test_memory_past_the_containers_limit_costs_one_exercise(container):
    hog = RIGHT["days_in"].replace("    return", "    bytes(700 * 2**20)\n    return")
    assert container.grade(modules(days_in=hog))["score"] == 10


@as_root
def test_the_time_limit_keeps_the_credit_so_far(container):
    # The signal that `timeout` sends at the limit, sent at a known point instead of a known time.
    stop = f"""    import json, os, pathlib, signal, time
    root = pathlib.Path({str(container.root)!r})
    for _ in range(100):  # Until the grader has caught up with the judge.
        if json.loads((root / "results/results.json").read_text())["score"]:
            break
        time.sleep(0.05)
    os.kill(int((root / "pid").read_text()), signal.SIGTERM)"""
    container.edit("solutions/dates/hidden/test_dates.py", '"""Other years"""', f"pass\n{stop}\n    signal.pause()")
    wrapper = container.root.parent / "python"
    wrapper.write_text(f'#!/bin/sh\necho $PPID > "{container.root}/pid"\nexec "{sys.executable}" "$@"\n')
    wrapper.chmod(0o755)
    results = container.grade(modules(), python=str(wrapper))
    assert results["score"] == 10 and "time limit" in results["output"] and not results["extra_data"]["complete"]
    assert sum(test["max_score"] for test in results["tests"]) == 15


@as_root
def test_a_broken_suite_is_reported_as_the_graders_fault(container):
    container.edit("solutions/dates/hidden/test_dates.py", "from calendar", "from no_such_module")
    results = container.grade(modules(), exit_code=3)
    assert "not your grade" in results["output"] and "no_such_module" not in json.dumps(results)


@as_root
def test_an_unreadable_hand_in_is_told_why(container):
    results = container.grade({"dates.ipynb": b"{"})
    assert results["score"] == 0 and "dates.ipynb" in results["output"]


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
def test_there_is_a_result_without_python(container):
    assert "not your grade" in container.grade(modules(), python="/no/such/python", exit_code=127)["output"]
