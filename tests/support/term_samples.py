"""Hand-ins, results and a small course for the tests of a term's work."""

import csv
import io
import json
import os
import re
import shlex
import shutil
import zipfile

from typer.testing import CliRunner

from seqcheck.core.suite import PUBLIC_SEED
from seqlab.cli import app
from seqlab.core.errors import GraderFault, UserError
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.result import Result
from seqlab.core.sheets import defuse
from seqlab.course.folder import Course
from seqlab.grading.grader import Grader
from seqlab.marks.graded import read_graded
from seqlab.marks.policy import Policy, StaffTables
from seqlab.reports.summary import write_summary

RIGHT = "def is_leap(year):\n    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)\n"
WRONG = "def is_leap(year):\n    return year % 4 == 0\n"
LATE = 'timezone = "America/New_York"\n[due]\ncalendar = 2027-03-13\n[late]\npercent_per_day = 10\nmax_percent = 30\n'
HEADER = "student,assignment,item,value,comment\n"
ROSTER = "student,name,email\n007,On Time,on@example.edu\ns2,No Show,no@example.edu\n"
QUESTION = '\n[[written]]\nname = "why_leap"\npoints = 5\nprompt = "Why are some years longer than others?"\n'


def write(folder, files):
    """A content is text, bytes, or a count of zero bytes and what follows them."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        hole, content = content if isinstance(content, tuple) else (0, content)
        with (folder / name).open("wb") as file:
            file.seek(hole)
            file.write(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def notebook(*cells, **extra):
    cells = [{"cell_type": "code", "source": cell} if isinstance(cell, str) else cell for cell in cells]
    return json.dumps({"cells": cells, "nbformat": 4, **extra})


def with_question(calendar, settings=""):
    """The calendar assignment, worth 10, with a written question worth 5."""
    manifest = calendar.root / "assignments/calendar/assignment.toml"
    manifest.write_text(manifest.read_text().removesuffix(QUESTION) + QUESTION)
    (calendar.root / "seqlab.toml").write_text(f"format = 1\n{settings}")
    return Course(calendar.root).assignment("calendar")


def policy_of(calendar, rows="", roster=None, settings=LATE, header=HEADER):
    write(calendar.root, {"adjustments.csv": header + rows} | ({"roster.csv": roster} if roster else {}))
    return Class(with_question(calendar, settings))


class Class:
    """A course's tables, and a class that grows by one hand-in at a time. Each time, all of it is settled afresh."""

    def __init__(self, assignment):
        self.tables, self.hand_ins, self.previous = StaffTables.read(assignment), {}, {}
        self.policy = Policy(self.tables, [])

    def apply(self, hand_in, previous=None):
        self.hand_ins[hand_in.student], self.previous[hand_in.student] = hand_in, previous
        self.policy = Policy(self.tables, list(self.hand_ins.values()))
        results = {name: self.policy.apply(one, self.previous[name]) for name, one in self.hand_ins.items()}
        return results[hand_in.student]

    def absent(self):
        return self.policy.without_hand_ins({})

    def warnings(self):
        return self.policy.warnings()


def stored(folder, *results, faults=()):
    """A folder with these results and no record, as seqlab 2.0 left one. Outside a course, its totals stay."""
    rows = [(defuse(one.student), one.status) for one in results] + [(student, "fault") for student in faults]
    csv.writer(table := io.StringIO()).writerows([("student", "status"), *rows])
    files = {f"{one.student}/result.json": one.model_dump_json() for one in results}
    return write(folder, files | {"grades.csv": table.getvalue()})


def report_of(folder, assignment):
    write_summary(read_graded(folder), assignment)
    return (folder / "report.html").read_text("utf-8")


def result(student, score=8.0, mistake=None, **fields):
    status = "passed" if score == 10 else "failed"
    exercises = [ExerciseResult(name="is_leap", score=score, max_score=10, status=status, mistake=mistake)]
    known = {"assignment": "calendar", "title": "Calendars", "max_score": 10, "exercises": exercises}
    return Result(student=student, score=score, **known | fields)


class StandIn:
    """A grader that starts no process. A hand-in's text says how it fares: RIGHT earns 10, and anything else 8.

    With `# review NAME` it is sent for review and behaves as NAME does, and with `# fault` the grader fails on it.
    """

    def __init__(self, monkeypatch):
        self.run, self.kill_after = [], None
        monkeypatch.setattr(Grader, "__init__", lambda grader, assignment, **_: vars(grader).update(of=assignment))
        monkeypatch.setattr(Grader, "__exit__", lambda *_: None)
        monkeypatch.setattr(Grader, "start", lambda _: None)
        monkeypatch.setattr(Grader, "grade", lambda grader, submission: self.grade(grader.of, submission))

    def grade(self, assignment, submission):
        if self.kill_after is not None and len(self.run) >= self.kill_after:
            raise KeyboardInterrupt
        self.run.append(submission.student)
        text = submission.modules["years"].text if submission.modules else ""
        if "# fault" in text:
            raise GraderFault("Broke")
        known = {
            key: getattr(submission, key) for key in ("name", "ids", "submitted_at", "answers", "notices", "flags")
        }
        known |= {"assignment": assignment.name, "public_seed": assignment.course.seed == PUBLIC_SEED}
        if submission.problem:
            return result(submission.student, 0, status="unreadable", **known | {"notices": [submission.problem]})
        graded = result(submission.student, 10 if RIGHT in text else 8, **known)
        (exercise,), asked = graded.exercises, re.search(r"# review (\w+)", text)
        exercise.review, exercise.behaviour = bool(asked), asked[1] if asked else ""
        exercise.code_digest = text.partition("def is_leap")[2].partition("\ndef ")[0].strip()
        return graded


def run_here(*arguments):
    """What a command says, when it is run in this process with the real grader. It must succeed."""
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


class Staff:
    """Someone who runs a course from its folder, with commands that run in this process."""

    def __init__(self, calendar, monkeypatch, settings=""):
        self.root, self.grader = calendar.root, StandIn(monkeypatch)
        with_question(calendar, settings)
        monkeypatch.chdir(self.root)
        monkeypatch.delenv("SEQLAB_SEED", raising=False)
        monkeypatch.setattr(os, "fsync", lambda _: None)

    def __call__(self, command, code=0):
        """Run a command, and return what it said."""
        done = CliRunner().invoke(app, shlex.split(command) + ["--jobs", "1"] * command.startswith("grade"))
        if isinstance(done.exception, UserError):
            assert code == 2, done.exception
            return str(done.exception)
        if done.exception and not isinstance(done.exception, SystemExit):
            raise done.exception
        assert code in (None, done.exit_code), done.output
        return done.output

    def write(self, files):
        write(self.root, files)

    def rule(self, *rows):
        self.write({"adjustments.csv": HEADER + "".join(f"{row}\n" for row in rows)})

    def read(self, path):
        return (self.root / path).read_text("utf-8-sig")

    def table(self, path="graded/calendar/grades.csv"):
        return {row["student"]: row for row in csv.DictReader(self.read(path).splitlines())}

    def totals(self, folder="graded/calendar"):
        return {student: row["total"] for student, row in self.table(f"{folder}/grades.csv").items()}

    def add_assignments(self, *names):
        for name in names:
            for side in ("assignments", "solutions"):
                shutil.copytree(self.root / side / "calendar", self.root / side / name)
