"""What holds for any hand-in. benchmarks/fuzz_intake.py tries far more of them."""

import runpy

import pytest
from economy import slow
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from term_samples import RIGHT, write, zipped

from seqlab.core.sheets import defuse, restore
from seqlab.intake.entries import folded, read_one, scan

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=20, suppress_health_check=list(HealthCheck)
)
names = st.text(st.characters(codec="utf-8", exclude_characters="/\\\0"), min_size=1, max_size=120)
clashing = st.sampled_from(
    ["a", "A", "é", "e\u0301", "É", ".a", "_a", "..", " ", "grades.csv", "GRADES.CSV_", "x" * 300]
)


@seeded
@given(st.lists(clashing | names, min_size=2, max_size=8, unique=True))
def test_ids_are_safe_distinct_and_do_not_depend_on_order(calendar, tmp_path, students):
    files = {f"{student}.py": f"{RIGHT}# {n}" for n, student in enumerate(students) if not student.startswith("._")}
    files |= {"plain/years.py": RIGHT}
    runs = []
    for order in (files, dict(reversed(files.items()))):
        entries = scan(write(tmp_path, {"class.zip": zipped(order)}) / "class.zip", calendar.assignment("calendar"))
        runs.append({entry.who.student: entry.read().modules["years"].text for entry in entries})
    assert runs[0] == runs[1]
    assert sorted(runs[0].values()) == sorted(files.values())
    assert len({*map(folded, runs[0]), "grades.csv", "report.html"}) == len(files) + 2
    assert all(not student.startswith(".") and len(student.encode()) < 256 for student in runs[0])


@seeded
@given(st.lists(names, max_size=3), names, st.dictionaries(names, st.binary(max_size=50), max_size=4))
def test_work_is_found_under_any_name_among_any_junk(calendar, tmp_path, folders, name, junk):
    path = "/".join(f"my {part}" for part in [*folders, name]) + " .py"
    files = {f"junk {key}{suffix}": data for key, data in junk.items() for suffix in (".py", ".ipynb", ".zip")}
    write(tmp_path, {"s1.zip": zipped(files | {path: RIGHT})})
    assert read_one(tmp_path / "s1.zip", calendar.assignment("calendar")).modules["years"].text == RIGHT


@seeded
@given(st.text("=+-@'\";\t\r\n a1"))
def test_no_part_of_a_cell_starts_a_formula(text):
    assert restore(defuse(text)) == text
    for separator in ";\t\n":
        assert not any(part.lstrip(' "').startswith(tuple("=+-@")) for part in defuse(text).split(separator))


@pytest.mark.parametrize("seed", [0, slow(1)])
def test_damaged_hand_ins_give_work_or_a_reason(course, tmp_path, seed):
    fuzzer = runpy.run_path(str(course.root / "benchmarks/fuzz_intake.py"))["Fuzzer"]
    outcomes = set(map(fuzzer(course.assignment("hw1_spans"), tmp_path).attempt, range(seed * 30, seed * 30 + 30)))
    assert {"read", "unreadable"} <= outcomes
