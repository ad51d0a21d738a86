"""Any order of grading, late batches, rulings, marks, kills and exports ends as one clean run does, and loses no fact."""

import itertools
import os
import shutil
from pathlib import Path

import pytest
from conftest import write_calendar
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from term_samples import RIGHT, WRONG, Staff

STUDENTS = ("a", "b", "c", "d")
BOOK = "Student,ID,SIS Login ID,calendar (1)\nPoints Possible,,,15\n" + "".join(
    f"{s},{n},{s},\n" for n, s in enumerate(STUDENTS, 1)
)
OUT = "graded/calendar"
students = st.sampled_from(STUDENTS)
texts = st.sampled_from([RIGHT, WRONG, f"{WRONG}    # review x\n", f"{RIGHT}# Again.\n"])
rulings = st.sampled_from(["bonus,2", "total,5", "excused,", "is_leap,+1", "why_leap,1", "group,a"])


class Term(RuleBasedStateMachine):
    """Staff act, and the model keeps only what a person would: the files, and the order in which sources came."""

    def __init__(self, folder, monkeypatch):
        super().__init__()
        self.monkeypatch, self.staff = monkeypatch, Staff(write_calendar(folder), monkeypatch)
        self.staff.write({"roster.csv": "\n".join(["student", *STUDENTS]), "book.csv": BOOK})
        self.sources, self.rows, self.kept, self.tables = {}, {}, set(), set()
        self.is_current = False  # Whether the last run finished, with the hand-ins as they are now.
        self.hand_in("class", "a", RIGHT)
        self.hand_in("class", "b", WRONG)
        self.grade("class", None)

    @rule(source=st.sampled_from(["class", "late", "later"]), student=students, text=texts)
    def hand_in(self, source, student, text):
        self.staff.write({f"{source}/{student}/years.py": text, f"{source}/{student}/answers.md": "## why_leap\nSo."})
        self.is_current = False

    @rule(source=st.sampled_from(["class", "late", "later", ""]), killed_at=st.none() | st.integers(0, 14))
    def grade(self, source, killed_at):
        """A kill comes just before a file would be put in place, which is every moment that makes a difference."""
        if not (self.staff.root / source).exists():
            return
        replace, writes = Path.replace, itertools.count()

        def replace_unless_killed(path, target):
            if killed_at is not None and next(writes) >= killed_at:
                raise KeyboardInterrupt
            return replace(path, target)

        with self.monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace_unless_killed)
            self.is_current = "Grades:" in self.staff(f"grade calendar {source}", None)
        if source and f'"{source}"' in self.staff.read(f"{OUT}/record.json"):  # A kill may come before that.
            self.sources.setdefault(source)
        if self.is_current:
            self.kept |= {(s, text) for s, text in self.latest().items()}

    @rule(student=students, ruling=st.none() | rulings)
    def give_a_ruling(self, student, ruling):
        self.rows[student] = ruling and f"{student},calendar,{ruling},"
        self.staff.rule(*filter(None, self.rows.values()))

    @rule(student=students, item=st.sampled_from(["why_leap", "is_leap"]), points=st.none() | st.integers(0, 5))
    def mark(self, student, item, points):
        name = f"{student}-{item}-marks.csv"
        self.staff.write({name: f"student,assignment,item,value\n{student},calendar,{item},{points}\n"})
        if points is None:
            (self.staff.root / name).unlink()

    @rule()
    def status(self):
        self.staff("status", None)

    @rule()
    def export(self):
        """It is refused, or is what the pages show. With no work waiting, that is what a clean run gives."""
        (self.staff.root / "up.csv").unlink(missing_ok=True)
        if '"finished": false' in self.staff.read(f"{OUT}/record.json"):
            assert "did not finish" in self.staff(f"export {OUT} book.csv --out up.csv", 2)
            return
        self.staff(f"export {OUT} book.csv --out up.csv")
        self.tables |= {path.read_text() for path in self.staff.root.glob("*marks.csv")}
        sent = {line[0]: line.rpartition(",")[2] for line in self.staff.read("up.csv").splitlines()[2:]}
        assert sent == {
            s: "EX" if row["status"] == "excused" else row["total"] for s, row in self.staff.table().items()
        }
        assert not self.is_current or self.staff.totals() == self.clean_totals()

    @precondition(lambda self: self.is_current)
    @rule()
    def grade_with_nothing_new(self):
        self.staff.grader.run.clear()
        self.grade("", None)
        assert self.staff.grader.run == []

    def latest(self):
        return {
            path.parent.name: path.read_text() for s in self.sources for path in self.staff.root.glob(f"{s}/*/years.py")
        }

    def clean_totals(self):
        """Of one run on one folder that holds each student's latest hand-in, in a copy of the course."""
        root, copy = self.staff.root, self.staff.root.with_name("clean")
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(root, copy, ignore=shutil.ignore_patterns("graded", ".term.json", "term"))
        for source in self.sources:
            shutil.copytree(root / source, copy / "all", dirs_exist_ok=True)
        self.staff(f"grade calendar {copy}/all --course {copy}")
        return self.staff.totals(copy / OUT)

    def teardown(self):
        self.grade("", None)
        self.export()
        out = self.staff.root / OUT
        on_disk = {(path.relative_to(out).parts[0], path.read_text()) for path in out.rglob("years.py")}
        assert self.kept <= on_disk and self.tables <= {path.read_text() for path in out.glob("history/*")}
        for student, total in self.staff.totals().items():
            assert not total or f'<span class="score">{total} /' in self.staff.read(f"{OUT}/{student}/feedback.html")
        os.chdir(self.staff.root.parent)


@pytest.mark.parametrize("terms", [4, pytest.param(60, marks=pytest.mark.slow)])
def test_any_order_ends_as_one_clean_run(terms, tmp_path, monkeypatch):
    folders = (tmp_path / str(number) / "course" for number in itertools.count())
    machine = seed(0)(lambda: Term(next(folders), monkeypatch))
    limits = {"max_examples": terms, "stateful_step_count": 25, "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(machine, settings=settings(deadline=None, database=None, **limits))
