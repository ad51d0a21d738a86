"""Rationed hidden results, over histories in the form that Gradescope documents."""

import functools
import json
from datetime import datetime, timedelta

import pytest
from platform_course import NO_CENTURIES, make_course, modules

from seqlab.core.errors import GraderFault
from seqlab.core.exercise_result import Check, ExerciseResult
from seqlab.core.files import write_tree
from seqlab.core.result import Result
from seqlab.intake.submission import Submission
from seqlab.platforms.gradescope import run as entry
from seqlab.platforms.gradescope.run import worker_budget

START = datetime.fromisoformat("2027-03-01T09:00:30.5-08:00")


class Student:
    """Submits through the real entry point. The grader is a stand-in, which always fails one hidden test."""

    def __init__(self, root, monkeypatch):
        self.root, self.history, self.fault, self.users = root, [], False, []
        self.course = make_course(root / "source" / "course")
        self.set()
        write_tree(root / "submission", modules(is_leap=NO_CENTURIES))
        monkeypatch.setattr(entry.signal, "signal", lambda *_: None)
        monkeypatch.setattr(entry.Grader, "__init__", lambda *_, **__: None)
        monkeypatch.setattr(entry.Grader, "__exit__", lambda *_: None)
        monkeypatch.setattr(entry.Grader, "grade", self.grade)

    def set(self, hidden="after_published"):
        settings = f'format = 1\n[gradescope]\nhidden_per_day = 2\nhidden = "{hidden}"\n'
        (self.course.root / "seqlab.toml").write_text(settings)

    def grade(self, submission, progress=lambda _: None):
        checks = [Check(title="t", hidden=hidden, points=5, passed=not hidden) for hidden in (False, True)]
        exercise = ExerciseResult(name="is_leap", score=5, max_score=10, status="failed", checks=checks)
        result = Result(assignment="dates", student="s", score=5, max_score=10, exercises=[exercise])
        progress(result)
        if self.fault:
            raise GraderFault("broken")
        return result

    def run(self, hours, history):
        earlier = [each | {"results": None} for each in history[:-1]] + history[-1:]
        metadata = {
            "created_at": (START + timedelta(hours=hours)).isoformat(),
            "assignment": {"due_date": (START + timedelta(days=7)).isoformat(), "late_due_date": None},
            "users": self.users,
            "previous_submissions": earlier[::-1],
        }
        (self.root / "submission_metadata.json").write_text(json.dumps(metadata))
        return self.results()

    def results(self):
        entry.run(self.root, "dates")
        return json.loads((self.root / "results/results.json").read_text())

    def record(self, hours, results, **more):
        time = (START + timedelta(hours=hours)).isoformat()
        self.history.append(
            {"submission_time": time, "score": str(results.get("score", 0)), "results": results, **more}
        )

    def sees(self, hours, fault=False):
        self.fault = fault
        self.last = self.run(hours, self.history)
        self.record(hours, self.last)
        assert self.last["score"] == 5
        return self.last["tests"][1]["visibility"] == "visible"


@pytest.fixture
def student(tmp_path, monkeypatch):
    return Student(tmp_path, monkeypatch)


def test_two_in_any_day_are_shown_and_a_refusal_uses_none_up(student):
    assert student.sees(0) and "you have 1 left" in student.last["output"]
    assert student.sees(1) and "last of them" in student.last["output"]
    assert not student.sees(2) and "at or after 2027-03-02 09:01 -08:00" in student.last["output"]
    assert [student.sees(hours) for hours in (23.9, 24, 24.5, 25)] == [False, True, False, True]


def test_a_fault_shows_nothing_and_uses_none_up(student):
    assert not student.sees(0, fault=True) and "does not count" in student.last["output"]
    assert not student.sees(1, fault=True)
    assert [student.sees(hours) for hours in (2, 3, 4)] == [True, True, False]


def test_nor_does_a_grader_that_never_started(student):
    student.record(0, {}, autograder_error=True)
    for hours in (1, 2):
        student.record(hours, {"score": 0, "extra_data": {"complete": False}})
    assert [student.sees(hours) for hours in (3, 4, 5)] == [True, True, False]


def test_a_submission_that_is_still_being_graded_counts(student):
    for hours in (0, 0.01):
        student.record(hours, {}, score=None)
    assert not student.sees(0.02)


def test_a_regrade_gives_the_same_answer_even_when_later_submissions_are_listed(student):
    times = [0, 1, 2, 3, 30]
    for hours in times:
        student.sees(hours, fault=hours == 0)
    for index, hours in list(enumerate(times))[1:]:
        for history in (student.history[:index], student.history):
            again, first = student.run(hours, history), student.history[index]["results"]
            assert (again["tests"], again["output"]) == (first["tests"], first["output"])


@pytest.mark.parametrize(("hidden", "concealed"), [("visible", "after_due_date"), ("hidden", "after_published")])
def test_every_setting_keeps_the_ration(student, hidden, concealed):
    student.set(hidden)
    assert [student.sees(hours) for hours in (0, 1, 2)] == [True, True, False]
    assert student.last["tests"][1]["visibility"] == concealed
    student.sees(24 * 8)
    assert ("24 hours" in student.last["output"]) == (concealed == "after_published")


def test_the_ration_lasts_until_the_students_own_due_date(student):
    student.set("visible")
    student.users = [{"assignment": None}, {"assignment": {"due_date": (START + timedelta(days=9)).isoformat()}}]
    assert [student.sees(24 * 8 + hours) for hours in (0, 1, 2)] == [True, True, False]
    student.sees(24 * 10)
    assert "24 hours" not in student.last["output"]


def test_without_metadata_the_work_is_graded_and_nothing_hidden_is_shown(student):
    results = student.results()
    assert results["score"] == 5 and results["tests"][1]["visibility"] == "after_published"
    assert "could not be counted" in results["output"]


def test_only_an_import_raises_the_memory_budget(course, monkeypatch):
    hw2 = course.assignment("hw2_hmm")
    monkeypatch.setattr(entry.metadata, "files", functools.cache(entry.metadata.files))

    def budget(text):
        return worker_budget(hw2, Submission.of_texts("s", {"hmm": text}))

    for text in ("# import torch", '"""Not\nimport torch\n"""', "torches = 1", "# __import__('torch')"):
        assert budget(text) == budget("")
    for text in ("import os, torch.nn", "def f():\n    from torch import nn\ndef broken(:", "__import__('torch')"):
        assert budget(text) > budget("")
