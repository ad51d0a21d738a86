"""Each marker's share of the written answers, as a page that stands alone or as a table."""

import base64
import csv
import hashlib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seqcheck.core.manifest import Written
from seqlab.core.errors import UserError
from seqlab.core.files import read_text, write_atomically
from seqlab.core.package import PACKAGE
from seqlab.core.result import RESULT, Result, read_result
from seqlab.core.sheets import defuse, squash
from seqlab.core.templates import templates
from seqlab.course.folder import Assignment, Course
from seqlab.marks.adjustments import Kind, Ruling
from seqlab.marks.markers import FORMAT, MARKS, alias
from seqlab.marks.policy import Policy
from seqlab.marks.rubric import NOTHING, RUBRIC, Rubric, read_rubrics
from seqlab.marks.verdicts import standing
from seqlab.reports.safe_markdown import render, render_line, visible
from seqlab.reports.shares import Task, deal
from seqlab.reports.summary import listed_students


@dataclass(frozen=True)
class Request:
    markers: list[str]
    questions: list[str]  # With none, all of them.
    anonymous: bool = False
    table: bool = False
    roster: Path | None = None
    adjustments: Path | None = None


@dataclass(frozen=True)
class _Answer:
    question: Written
    result: Result
    alias: str
    marks: list[Ruling]  # The markers' rows about it that stand.

    @property
    def task(self) -> Task:
        return self.question.name, self.alias

    @property
    def key(self) -> str:
        return self.result.answer_key(self.question.name)

    @property
    def is_marked(self) -> bool:
        return any(
            row.value is not None and row.marking and row.marking.answer_key in ("", self.key) for row in self.marks
        )

    def mark_by(self, marker: str) -> Ruling | None:
        return next((row for row in self.marks if row.marking and squash(row.marking.marker) == squash(marker)), None)


def write_marking(course: Course, graded: Path, out: Path, request: Request) -> list[str]:
    """Returns what to tell the user."""
    _check_names(request.markers)
    results = _results(graded)
    assignment = course.assignment(results[0].assignment)
    policy = Policy.load(assignment, request.roster, request.adjustments)
    questions = _questions(assignment, request.questions)
    answers = [answer for question in questions for answer in _answers(question, results, policy, request)]
    begun = {answer.task: marker for answer in answers for marker in request.markers if answer.mark_by(marker)}
    answers = [answer for answer in answers if not answer.is_marked or (answer.task in begun and not request.table)]
    if not answers:
        return [f"No answer in {graded} is waiting for a mark."]
    record = out / f"{assignment.name}-{'tables' if request.table else 'pages'}.json"
    shares = deal([answer.task for answer in answers], request.markers, begun, record)
    by_marker = {
        marker: [answer for answer in answers if shares[answer.task] == marker or answer.mark_by(marker)]
        for marker in request.markers
    }
    writer = _Writer(assignment, graded, out, request.anonymous)
    lines = writer.tables(by_marker) if request.table else writer.pages(by_marker)
    folder = request.adjustments.parent if request.adjustments else course.root
    return [*lines, f"Put each marker's {MARKS}-{assignment.name}-*.csv in {folder}, and run 'seqlab grade' again."]


def _check_names(markers: list[str]) -> None:
    for marker in markers:
        if not re.fullmatch(r"[^\W_][\w .'-]{0,39}", marker):
            raise UserError(
                f"'{marker}' cannot be part of a file's name. Name a marker with up to 40 letters or digits."
            )
    if len(set(map(squash, markers))) < len(markers):
        raise UserError("Two markers have the same name. Give each their own.")


def _results(graded: Path) -> list[Result]:
    """Those in which a mark would count."""
    students = [student for student, status in listed_students(graded).items() if status in ("graded", "unreadable")]
    if not students:
        raise UserError(f"There is no hand-in to mark in {graded}.")
    return [read_result(graded / student / RESULT).model_copy(update={"exercises": []}) for student in students]


def _questions(assignment: Assignment, chosen: list[str]) -> list[Written]:
    written = assignment.manifest.written
    if not written:
        raise UserError(f"{assignment.name} has no written questions.")
    names = [question.name for question in written]
    if unknown := [name for name in chosen if squash(name) not in map(squash, names)]:
        raise UserError(f"There is no written question '{unknown[0]}'. {assignment.name} has: {', '.join(names)}.")
    return [question for question in written if not chosen or squash(question.name) in map(squash, chosen)]


def _answers(question: Written, results: list[Result], policy: Policy, request: Request) -> Iterator[_Answer]:
    """A group's answer is marked once. A question that nobody answered in writing is one to mark person by person."""
    name = question.name
    is_unwritten = not any(name in result.answers for result in results)
    aliases = {result.student: alias(policy.assignment, result.student) for result in results}
    for result in sorted(results, key=lambda r: aliases[r.student] if request.anonymous else r.student.casefold()):
        in_person = is_unwritten and (request.table or not result.papers)
        if result.group_only if in_person else result.group not in (None, result.student):
            continue
        rows = [row for row in policy.rulings_for(result) if row.kind is Kind.MARK and row.item == name]
        is_ruled = any(row.value is not None and not row.marking for row in rows)
        marks = standing([row for row in rows if row.marking], result.answer_key(name))
        if not is_ruled and (name in result.answers or result.papers or marks or in_person or request.table):
            yield _Answer(question, result, aliases[result.student], marks)


@dataclass(frozen=True)
class _Writer:
    assignment: Assignment
    graded: Path
    out: Path
    anonymous: bool

    def _file_name(self, marker: str) -> str:
        return f"{MARKS}-{self.assignment.name}-{marker}"

    def _who(self, answer: _Answer) -> tuple[str, str]:
        """The id and the name that a marker is given."""
        return (answer.alias, "") if self.anonymous else (answer.result.student, visible(answer.result.name or ""))

    def tables(self, by_marker: dict[str, list[_Answer]]) -> list[str]:
        tables = {self.out / f"{self._file_name(marker)}-table.csv": marker for marker in by_marker}
        if existing := [path for path in tables if path.exists()]:
            raise UserError(f"{existing[0]} may hold marks. Move it to the course's folder, or delete it.")
        for path, marker in tables.items():
            table = csv.writer(text := io.StringIO())
            table.writerow(["student", "name", "assignment", "item", "value", "comment", "marker", "answer", "format"])
            for answer in by_marker[marker]:
                about = [self.assignment.name, answer.question.name]
                table.writerow([*map(defuse, self._who(answer)), *about, "", "", marker, answer.key, FORMAT])
            write_atomically(path, "\ufeff" + text.getvalue())
        return [f"{path}: {len(by_marker[marker])} to mark" for path, marker in tables.items()]

    def pages(self, by_marker: dict[str, list[_Answer]]) -> list[str]:
        rubrics = read_rubrics(self.assignment)
        lines = []
        for name in dict.fromkeys(answer.question.name for share in by_marker.values() for answer in share):
            lines += rubrics[name].warnings
            lines += [] if rubrics[name].items else [f"{RUBRIC} has no items for {name}, so its points are typed."]
        for marker, answers in by_marker.items():
            path = self.out / f"{self.assignment.name}-{marker}.html"
            write_atomically(path, self._page(marker, answers, rubrics))
            waiting = sum(not answer.is_marked for answer in answers)
            names = ", ".join(dict.fromkeys(answer.question.name for answer in answers)) or "no share"
            lines.append(f"{path}: {waiting} of {len(answers)} to mark ({names})")
            if any(answer.result.papers for answer in answers):
                lines.append(f"  Send the PDFs in {path.with_suffix('')} with it.")
        return lines

    def _page(self, marker: str, answers: list[_Answer], rubrics: dict[str, Rubric]) -> str:
        share = {
            "format": FORMAT,
            "assignment": self.assignment.name,
            "marker": marker,
            "store": "seqlab-" + alias(self.assignment, f"marker {squash(marker)}"),
            "file": f"{self._file_name(marker)}.csv",
            "nothing": NOTHING,
            "questions": [_question(rubrics[name]) for name in dict.fromkeys(a.question.name for a in answers)],
            "answers": [self._answer(answer, marker, rubrics[answer.question.name]) for answer in answers],
        }
        script = read_text(PACKAGE / "templates" / "marking.js")
        script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        page = templates.get_template("marking.html")
        return page.render(title=self.assignment.manifest.title, share=share, script=script, script_hash=script_hash)

    def _answer(self, answer: _Answer, marker: str, rubric: Rubric) -> dict[str, Any]:
        student, name = self._who(answer)
        text, own = answer.result.answers.get(answer.question.name, ""), answer.mark_by(marker)
        others = [row for row in answer.marks if row is not own and row.value is not None]
        return {
            "id": f"{answer.question.name} {answer.alias}",
            "question": answer.question.name,
            "student": student,
            "name": name,
            "key": answer.key,
            "text": visible(text),
            "html": render(text),
            "papers": self._copy_papers(answer, marker),
            "others": [f"{row.marking.marker or 'Someone'} gave {row.number:g}." for row in others if row.marking],
            "mark": own and _returned_mark(own, answer, rubric),
        }

    def _copy_papers(self, answer: _Answer, marker: str) -> list[str]:
        """PDFs lie beside the page, under names that are not the student's."""
        copies = []
        for number, paper in enumerate(answer.result.papers, 1):
            copies.append(f"{self.assignment.name}-{marker}/{answer.alias}-{number}.pdf")
            write_atomically(self.out / copies[-1], (self.graded / answer.result.student / paper).read_bytes())
        return copies


def _question(rubric: Rubric) -> dict[str, Any]:
    return {
        "name": rubric.question.name,
        "points": rubric.question.points,
        "start": rubric.start,
        "prompt": render(rubric.question.prompt, wrapped=True),
        "notes": render(rubric.notes, wrapped=True),
        "items": [{"name": item.name, "points": item.points, "html": render_line(item.text)} for item in rubric.items],
    }


def _returned_mark(row: Ruling, answer: _Answer, rubric: Rubric) -> dict[str, Any]:
    """A row of the marker's own file, as the page keeps it."""
    marking = row.marking
    assert marking
    is_plain_number = row.value is not None and not marking.ticked
    return {
        "given": row.value is not None or bool(marking.problem),
        "ticked": marking.ticked,
        "adjust": row.number - rubric.start if is_plain_number else marking.adjust,
        "comment": marking.comment,
        "key": marking.answer_key or answer.key,
        "saved": round(marking.saved.timestamp() * 1000) if marking.saved else 0,
    }
