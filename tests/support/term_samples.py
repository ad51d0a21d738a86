"""Hand-ins, results and a small course for the tests of a term's work."""

import io
import json
import zipfile

from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.result import Result
from seqlab.course.folder import Course
from seqlab.marks.policy import Policy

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
    return Policy.load(with_question(calendar, settings))


def result(student, score=8.0, mistake=None, **fields):
    status = "passed" if score == 10 else "failed"
    exercises = [ExerciseResult(name="is_leap", score=score, max_score=10, status=status, mistake=mistake)]
    known = {"assignment": "calendar", "title": "Calendars", "max_score": 10, "exercises": exercises}
    return Result(student=student, score=score, **known | fields)
