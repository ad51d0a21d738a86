"""Each marker's share of the written answers and of the code to review, as a page that stands alone or as a table."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel

from seqcheck.core.text import shorten, spell_out
from seqlab.core.errors import UserError
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.files import read_json, write_atomically, write_if_changed
from seqlab.core.result import Result, short_digest
from seqlab.core.sheets import csv_text, defuse, squash
from seqlab.core.templates import page_script, templates
from seqlab.course.folder import Assignment
from seqlab.intake.files import PICTURE
from seqlab.marks.adjustments import EVERY, Kind
from seqlab.marks.graded import Graded
from seqlab.marks.markers import FORMAT, MARKS, MarkerRow, MarksReader, passages, standing
from seqlab.marks.rubric import NOTHING, RUBRIC, Rubric
from seqlab.reports import wording
from seqlab.reports.listing import Listings
from seqlab.reports.safe_markdown import render, render_line, visible

_LONGEST_LINE, _LONGEST_PASSAGE = 400, 1000
_COLUMNS = ["student", "name", "assignment", "item", "value", "comment", "marker", "answer", "format"]
_TOP_LEVEL = re.compile(r"(?:async\s+def|def|class)\s+(\w+)")
Task = tuple[str, str]  # A question or an exercise, and a student's alias or a group of like behaviour.


class _Deal(BaseModel):
    markers: list[str]
    marker_of: dict[str, str]  # By alias.


class _Deals(BaseModel):
    """Who marks which answer. It is recorded, so that a late hand-in moves nobody's work to someone else."""

    format: Literal[1] = 1
    questions: dict[str, _Deal] = {}


@dataclass(frozen=True)
class MarkingRequest:
    markers: list[str]
    questions: list[str]  # Written questions and exercises. With none, all of them.
    anonymous: bool = False
    table: bool = False


@dataclass(frozen=True)
class _Answer:
    """A written answer, or with an `exercise`, code that the grader wants a person to see."""

    item: str
    result: Result
    alias: str
    marks: list[MarkerRow]  # The markers' rows about it that stand.
    exercise: ExerciseResult | None = None

    @property
    def key(self) -> str:
        return self.result.answer_key(self.item)

    @property
    def group(self) -> str:
        """The same for code that behaves alike, and has the same score and marks so far. One mark serves it all."""
        if not (self.exercise and self.exercise.behaviour):
            return self.alias
        marks = sorted(str(row.value) for row in self.marks if row.value is not None)
        return short_digest([self.exercise.behaviour, str(self.exercise.score), *marks])

    @property
    def task(self) -> Task:
        return self.item, self.group

    @property
    def is_marked(self) -> bool:
        return any(row.value is not None and row.is_current(self.key) for row in self.marks)

    def mark_by(self, marker: str) -> MarkerRow | None:
        return next((row for row in self.marks if row.is_by(marker)), None)


def write_marking(graded: Graded, out: Path, request: MarkingRequest) -> list[str]:
    """Returns what to tell the user."""
    _check_names(request.markers)
    assignment, policy = graded.rules.assignment, graded.rules
    results = [result for result in graded.results if result.has_score]
    if not results:
        raise UserError(f"There is no hand-in to mark in {graded.folder}.")
    results.sort(key=lambda result: policy.alias(result.student) if request.anonymous else result.student.casefold())
    answers = [answer for item in _items(assignment, request) for answer in _answers(item, results, graded, request)]
    begun = {answer.task: marker for answer in answers for marker in request.markers if answer.mark_by(marker)}
    answers = [answer for answer in answers if not answer.is_marked or (answer.task in begun and not request.table)]
    if request.table and not answers:
        return [f"No answer in {graded.folder} is waiting for a mark."]
    record = out / f"{assignment.name}-{'tables' if request.table else 'pages'}.json"
    shares = _deal(list(dict.fromkeys(answer.task for answer in answers)), request.markers, begun, record)
    by_marker = {
        marker: [answer for answer in answers if shares[answer.task] == marker or answer.mark_by(marker)]
        for marker in request.markers
    }
    writer = _Writer(graded, assignment, results, out, request.anonymous)
    lines = writer.tables(by_marker) if request.table else writer.pages(by_marker)
    file = f"{MARKS}-{assignment.name}-*.csv"
    return [*lines, f"Put each marker's {file} in {assignment.course.root}, and run 'seqlab status'."]


def _deal(tasks: list[Task], markers: list[str], begun: dict[Task, str], path: Path) -> dict[Task, str]:
    """Even shares, each a run of `tasks`, so that a marker has few questions. Those in `begun` stay where they are."""
    record = read_json(path, _Deals, "Delete it to share the answers out afresh.") if path.exists() else _Deals()
    shares: dict[Task, str] = {}
    for question, alias in tasks:
        earlier = record.questions.get(question)
        kept = earlier.marker_of.get(alias) if earlier and set(earlier.markers) == set(markers) else None
        if marker := begun.get((question, alias), kept):
            shares[question, alias] = marker
    free = [task for task in tasks if task not in shares]
    loads, takers = Counter(shares.values()), []
    for _ in free:
        takers.append(min(markers, key=loads.__getitem__))
        loads[takers[-1]] += 1
    shares |= zip(free, sorted(takers, key=markers.index))
    for question in dict(tasks):
        marker_of = {alias: marker for (name, alias), marker in shares.items() if name == question}
        record.questions[question] = _Deal(markers=markers, marker_of=marker_of)
    write_atomically(path, record.model_dump_json(indent=1))
    return shares


def _check_names(markers: list[str]) -> None:
    for marker in markers:
        if not re.fullmatch(r"[^\W_][\w .'-]{0,39}", marker):
            raise UserError(
                f"'{marker}' cannot be part of a file's name. Name a marker with up to 40 letters or digits."
            )
    if len(set(map(squash, markers))) < len(markers):
        raise UserError("Two markers have the same name. Give each their own.")


def _items(assignment: Assignment, request: MarkingRequest) -> list[str]:
    """A table has no room for code, so it takes an exercise only when asked to."""
    exercises = [exercise.name for exercise in assignment.manifest.exercises]
    written = [question.name for question in assignment.manifest.written]
    names = [*exercises, *written]
    if unknown := [name for name in request.questions if squash(name) not in map(squash, names)]:
        raise UserError(f"There is no question or exercise '{unknown[0]}'. {assignment.name} has: {', '.join(names)}.")
    chosen = [name for name in names if squash(name) in map(squash, request.questions)]
    return chosen or (written if request.table else names)


def _answers(item: str, results: list[Result], graded: Graded, request: MarkingRequest) -> Iterator[_Answer]:
    """A group's work is marked once. A question that nobody answered in writing is one to mark person by person."""
    is_code = item in graded.rules.assignment.manifest.homes
    is_unwritten = not is_code and not any(item in result.answers for result in results)
    for result in results:
        in_person = is_unwritten and (request.table or not result.loose_papers)
        if result.group_only if in_person else result.is_shared:
            continue
        rows = graded.rules.rows_about(result)
        ruled = [row for row in rows if row.item == item and row.value is not None and not isinstance(row, MarkerRow)]
        if any(not is_code or row.student != EVERY for row in ruled):
            continue
        alias, marks = graded.rules.alias(result.student), standing(rows, item, result)
        if not is_code and (result.may_answer(item) or marks or in_person or request.table):
            yield _Answer(item, result, alias, marks)
        elif item in [*result.to_review, *result.reviewed]:
            yield _Answer(item, result, alias, marks, next(e for e in result.exercises if e.name == item))


@dataclass(frozen=True)
class _Writer:
    graded: Graded
    assignment: Assignment
    results: list[Result]
    out: Path
    anonymous: bool

    def _file_name(self, marker: str) -> str:
        return f"{MARKS}-{self.assignment.name}-{marker}"

    def _who(self, result: Result) -> tuple[str, str]:
        """The id and the name that a marker is given."""
        if self.anonymous:
            return self.graded.rules.alias(result.student), ""
        return result.student, visible(result.name or "")

    def tables(self, by_marker: dict[str, list[_Answer]]) -> list[str]:
        tables = {self.out / f"{self._file_name(marker)}-table.csv": marker for marker in by_marker}
        if existing := [path for path in tables if path.exists()]:
            raise UserError(f"{existing[0]} may hold marks. Move it to the course's folder, or delete it.")
        for path, marker in tables.items():
            rows = [
                [*map(defuse, self._who(a.result)), self.assignment.name, a.item, "", "", marker, a.key, FORMAT]
                for a in by_marker[marker]
            ]
            write_atomically(path, "\ufeff" + csv_text([_COLUMNS, *rows]))
        return [f"{path}: {len(by_marker[marker])} to mark" for path, marker in tables.items()]

    def pages(self, by_marker: dict[str, list[_Answer]]) -> list[str]:
        rubrics = MarksReader(self.assignment).rubrics
        lines = []
        for name in dict.fromkeys(a.item for share in by_marker.values() for a in share if not a.exercise):
            lines += rubrics[name].warnings
            lines += [] if rubrics[name].items else [f"{RUBRIC} has no items for {name}, so its points are typed."]
        code = self._code()
        for marker, answers in by_marker.items():
            path = self.out / f"{self.assignment.name}-{marker}.html"
            write_atomically(path, self._page(marker, answers, rubrics, code))
            lines.append(f"{path}: {_workload(answers)}")
            if any(answer.result.papers and not answer.exercise for answer in answers):
                lines.append(f"  Send the documents and pictures in {path.with_suffix('')} with it.")
        return lines

    def _page(self, marker: str, answers: list[_Answer], rubrics: dict[str, Rubric], code: dict[str, Any]) -> str:
        share = {
            "format": FORMAT,
            "assignment": self.assignment.name,
            "marker": marker,
            "store": "seqlab-" + self.graded.rules.alias(f"marker {squash(marker)}"),
            "file": f"{self._file_name(marker)}.csv",
            "nothing": NOTHING,
            "questions": [_question(rubrics[name]) for name in dict.fromkeys(answer.item for answer in answers)],
            "answers": [self._answer(answer, marker, rubrics[answer.item]) for answer in answers],
            "lineComments": list(self._line_comments(marker)),
            **code,
        }
        page = templates.get_template("marking.html")
        return page.render(page_script("marking.js"), title=self.assignment.manifest.title, share=share)

    def _code(self) -> dict[str, Any]:
        """Everyone's code, to comment on. A passage that many have, such as one of the stubs', is there once."""
        texts, hand_ins = dict[str, list[str]](), []
        for result in (result for result in self.results if result.code and not result.is_shared):
            files = []
            for number, (name, text) in enumerate(self.graded.code(result).items(), 1):
                found = passages(text)
                texts |= {digest: lines for digest, lines in found if digest not in texts}
                is_telling = self.anonymous and name.removesuffix(".py") not in self.assignment.manifest.modules
                shown = f"file {number}" if is_telling else spell_out(name)
                files.append({"name": shown, "passages": [[digest, len(lines)] for digest, lines in found]})
            student, name = self._who(result)
            hand_ins.append(
                {"alias": self.graded.rules.alias(result.student), "student": student, "name": name, "files": files}
            )
        shown_texts = {digest: list(map(_shown_line, lines[:_LONGEST_PASSAGE])) for digest, lines in texts.items()}
        return {"handIns": hand_ins, "passages": shown_texts}

    def _line_comments(self, marker: str) -> Iterator[dict[str, Any]]:
        """Those in the marker's own file."""
        for result in (result for result in self.results if not result.is_shared):
            alias, student = self.graded.rules.alias(result.student), self._who(result)[0]
            rows = [row for row in self.graded.rules.rows_about(result) if row.kind is Kind.LINE]
            for row in (row for row in rows if isinstance(row, MarkerRow) and row.is_by(marker)):
                about = {"id": f"{row.item} {alias}", "student": student, "question": "line", "key": row.item}
                yield about | {"comment": row.comment, "saved": _saved(row)}

    def _answer(self, answer: _Answer, marker: str, rubric: Rubric) -> dict[str, Any]:
        student, name = self._who(answer.result)
        own = answer.mark_by(marker)
        others = [row for row in answer.marks if row.value is not None and not row.is_by(marker)]
        return {
            "id": f"{answer.item} {answer.alias}",
            "question": answer.item,
            "alias": answer.alias,
            "group": answer.group,
            "student": student,
            "name": name,
            "key": answer.key,
            "others": list(dict.fromkeys(_describe(row, answer.key) for row in others)),
            "mark": own and _returned_mark(own, answer, rubric),
            **(self._review(answer.result, answer.item) if answer.exercise else self._written(answer, marker)),
        }

    def _written(self, answer: _Answer, marker: str) -> dict[str, Any]:
        """Papers are copied beside the page, under names that are not the student's."""
        result, copies = answer.result, {}
        for number, paper in enumerate(result.papers, 1):
            copies[paper] = f"{self.assignment.name}-{marker}/{answer.alias}-{number}{PurePosixPath(paper).suffix}"
            write_if_changed(self.out / copies[paper], (self.graded.home(result) / paper).read_bytes())
        text, loose = result.answers.get(answer.item, ""), [copies[paper] for paper in result.loose_papers]
        return {
            "text": visible(text),
            "html": render(text, pictures={PurePosixPath(paper).name: copy for paper, copy in copies.items()}),
            "papers": [copy for copy in loose if not PICTURE.search(copy)],
            "photos": [copy for copy in loose if PICTURE.search(copy)],
        }

    def _review(self, result: Result, name: str) -> dict[str, Any]:
        """The score that the grader proposes, its evidence, and the passages of code to show."""
        exercise = next(exercise for exercise in self.graded.whole(result).exercises if exercise.name == name)
        code, shown, suspects = self.graded.code(result), list[str](), list[str]()
        for file, text in code.items():
            lines = Listings(code).file(file).whole([exercise.location]) if exercise.location else []
            marked, start, owner = {index for index, line in enumerate(lines) if line.marked}, 0, ""
            for digest, passage in passages(text):
                owner = top[1] if (top := _TOP_LEVEL.match(passage[0])) else owner
                here = [f"{digest}+{index - start}" for index in marked if start <= index < start + len(passage)]
                shown += [digest] if here or owner == name else []
                suspects, start = suspects + here, start + len(passage)
        evidence = [
            ("Hint", exercise.hint or exercise.summary),
            *wording.example_parts(exercise),
            ("How the score arose", "\n".join(exercise.steps)),
        ]
        evidence = [(label, visible(text)) for label, text in evidence if text]
        return {"proposed": exercise.score, "evidence": evidence, "shown": shown, "suspects": suspects}


def _shown_line(line: str) -> str:
    return shorten(spell_out(line, keep="\t"), _LONGEST_LINE)


def _workload(answers: list[_Answer]) -> str:
    parts = []
    if written := [answer for answer in answers if not answer.exercise]:
        names = ", ".join(dict.fromkeys(answer.item for answer in written))
        parts.append(f"{sum(not answer.is_marked for answer in written)} of {len(written)} to mark ({names})")
    if waiting := [answer for answer in answers if answer.exercise and not answer.is_marked]:
        groups = len({answer.task for answer in waiting})
        parts.append(f"{len(waiting)} to review, in {groups} group{'s' * (groups > 1)}")
    return "; ".join(parts) or "nothing to mark, but any line of code can be commented on"


def _describe(row: MarkerRow, key: str) -> str:
    """Another's mark. One for an earlier answer, or from a table that names nobody, is no sign of a second marker."""
    source = row.marker or f"The table {row.where.rpartition(',')[0]}"
    return f"{source} gave {row.number:g}" + ("." if row.is_current(key) else " to an earlier version of this answer.")


def _question(rubric: Rubric) -> dict[str, Any]:
    return {
        "name": rubric.question.name,
        "points": rubric.question.points,
        "start": rubric.start,
        "prompt": render(rubric.question.prompt, wrapped=True),
        "notes": render(rubric.notes, wrapped=True),
        "items": [{"name": item.name, "points": item.points, "html": render_line(item.text)} for item in rubric.items],
    }


def _returned_mark(row: MarkerRow, answer: _Answer, rubric: Rubric) -> dict[str, Any]:
    """A row of the marker's own file, as the page keeps it."""
    is_plain_number = row.value is not None and not row.ticked
    return {
        "given": row.value is not None or bool(row.problem),
        "ticked": row.ticked,
        "adjust": row.number - rubric.start if is_plain_number else row.adjust,
        "comment": row.own_comment,
        "key": row.answer_key or answer.key,
        "saved": _saved(row),
    }


def _saved(row: MarkerRow) -> int:
    """In milliseconds, as a browser counts."""
    return round(row.saved.timestamp() * 1000) if row.saved else 0
