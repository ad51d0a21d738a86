"""`seqlab compare`, on folders written as `grade` writes them, and on one that it did write."""

import csv
import json
import re

import pytest
from platform_course import NO_CENTURIES, make_course, modules
from term_samples import run_here

from seqlab.core.errors import UserError
from seqlab.core.exercise_result import Check, ExerciseResult, Failure
from seqlab.core.files import read_tree, write_tree
from seqlab.core.result import Result
from seqlab.course.mistakes import read_alternatives
from seqlab.integrity.compare import compare
from seqlab.integrity.definitions import without_comments
from seqlab.integrity.fingerprints import Fingerprinter, Work
from seqlab.integrity.ranking import Ranking
from seqlab.marks.graded import read_graded

SOURCE = """
def bio_decode(labels):
    found, opened = [], None
    for index, label in enumerate(labels + ["O"]):
        if opened is not None and label != "I-" + opened[0]:
            found.append((opened[0], opened[1], index))
            opened = None
        if len(label) > 2 and label[0] == "B":
            opened = (label[2:], index)
    return found

def label_list(types):
    out = ["O"]
    for kind in types:
        out += ["B-" + kind, "I-" + kind]
    return out
"""
DISGUISES = {
    "renamed": SOURCE.replace("found", "list").replace("opened", "q").replace("index", "n").replace("labels", "ys"),
    "laid out": SOURCE.replace("    ", "\t").replace('"', "'").replace(":\n", ":  # Mine.\n\n").replace("\n", "\r\n"),
    "reordered": "\n\n".join(reversed(SOURCE.split("\n\n"))),
    "dead statements": SOURCE.replace("    return", "    n = 0\n    n += 1\n    junk = []\n    junk.append(n)\n    print(n)\n    if False:\n        raise KeyError\n    return"),
    "temporaries": SOURCE.replace("    return found", "    done = found\n    return done").replace('if len(label) > 2 and label[0] == "B":', 'test = len(label) > 2 and label[0] == "B"\n        if test:'),
    "mirrored": SOURCE.replace("len(label) > 2", "2 < len(label)").replace('label[0] == "B"', '"B" == label[0]').replace("out +=", "out = out +"),
    "while": SOURCE.replace("for kind in types:", "i = 0\n    while i < len(types):\n        kind = types[i]\n        i += 1"),
    "helper": SOURCE.replace('len(label) > 2 and label[0] == "B"', "opens(label)") + '\ndef opens(x):\n    return len(x) > 2 and x[0] == "B"\n',
    "always true": SOURCE.replace("    return out", "    if 1 < 2:\n        return out"),
    "after a broken function": "def bio_encode(spans:\n    return (\n" + SOURCE,
    "before a pasted log": SOURCE + "Epoch 1: loss 0.5 (it/s\n" * 20_000,
    "after padding": "".join(f"def f{n}(x):\n    return x + {n}\n" for n in range(10_000)) + SOURCE,
}  # fmt: skip


class Term:
    def __init__(self, out, assignment):
        self.out, self.assignment = out, assignment

    def add(self, student, code=None, **fields):
        texts = {"bio": code} if isinstance(code, str) else code or {}
        kept = {f"{name}.py": f"code/{name}.py" for name in texts}
        result = Result(assignment="hw1_spans", student=student, score=0, max_score=100, code=kept, **fields)
        files = {f"code/{name}.py": text.encode() for name, text in texts.items()}
        write_tree(self.out / student, files | {"result.json": result.model_dump_json().encode()})

    def evidence(self, *earlier):
        self.warnings = compare(read_graded(self.out), self.assignment, earlier, shown=3).warnings
        self.page = (self.out / "compare.html").read_text()
        with (self.out / "compare.csv").open(newline="") as file:
            self.rows = list(csv.DictReader(file))
        return {(row["student"], row["other"]): float(row["evidence"]) for row in self.rows}


@pytest.fixture(scope="module")
def hw1(course):
    return course.assignment("hw1_spans")


@pytest.fixture
def term(tmp_path, hw1):
    return Term(tmp_path / "out", hw1)


def wrong(actual, title="Touching spans"):
    check = Check(title=title, hidden=True, points=1, passed=False, failure=Failure(call="f()", actual=actual))
    return [ExerciseResult(name="bio_decode", score=0, max_score=1, status="failed", checks=[check])]


def test_a_disguise_takes_nothing_from_the_evidence(term):
    reader = Fingerprinter(term.assignment)

    def evidence(copy):
        (pair,) = Ranking([Work("source", {"bio.py": SOURCE}), Work("copy", {"bio.py": copy})], reader).pairs()
        return pair.evidence

    assert (plain := evidence(SOURCE)) > 10
    for name, text in DISGUISES.items():
        assert text != SOURCE and evidence(text) == pytest.approx(plain), name


def test_a_function_with_a_syntax_error_is_still_matched(term):
    term.add("a-source", SOURCE)
    term.add("copy", SOURCE.replace("opened = None", "opened = = None"))
    assert term.evidence()["a-source", "copy"] > 8 and "only in part: copy" in term.page


def test_a_long_string_such_as_a_notebooks_kit_leaves_a_hand_in_whole(term):
    term.add("notebook", "KIT = (\n" + f'    "{"Ab+/" * 25}"\n' * 3000 + ")\n" + SOURCE)
    term.evidence()
    assert "only in part" not in term.page


def test_stubs_given_code_prompts_and_right_quiz_answers_count_for_nothing(term):
    assignment = term.assignment
    question = assignment.manifest.written[0]
    for student in ("one", "two"):
        code = assignment.stubs | {"concepts": without_comments(assignment.reference["concepts"])}
        term.add(student, code, answers={question.name: question.prompt})
    assert term.evidence() == {} and "No two have anything in common" in term.page


def test_what_most_of_the_class_shares_counts_for_little(term):
    for number in range(2):
        term.add(f"s{number}", SOURCE)
    rare = term.evidence()["s0", "s1"]
    for number in range(2, 40):
        term.add(f"s{number}", SOURCE)
    assert term.evidence()["s0", "s1"] < rare / 5
    assert len(term.rows) <= 6 * 40


def test_the_same_rare_wrong_results_count_for_much(term):
    for number in range(20):
        term.add(f"common{number}", SOURCE, exercises=wrong("[]", "Empty"))
    for student, actual in {"rare1": "[7]", "rare2": "[7]", "same-tests": "[8]"}.items():
        term.add(student, "", exercises=wrong(actual))
    found = term.evidence()
    assert next(iter(found)) == ("rare1", "rare2") and "Returned: [7]" in term.page
    assert found["rare1", "rare2"] > 1.5 * found["rare1", "same-tests"] > 0


def test_code_that_raises_on_every_test_is_not_alike_for_that(term):
    check = Check(title="Any", hidden=True, points=1, passed=False, reason="raised NameError")
    for student in ("one", "two"):
        term.add(student, "", exercises=[wrong("")[0].model_copy(update={"checks": [check]})])
    assert term.evidence() == {}


def test_written_answers_are_compared(term):
    answer = "Accuracy rewards the many outside tokens, so a tagger that finds nothing still looks quite good."
    term.add("one", answers={"why": answer})
    term.add("two", answers={"why": answer.upper().replace(", ", "\n")})
    term.add("own-words", answers={"why": "Most labels are O, which hides every missed entity."})
    assert list(term.evidence()) == [("one", "two")] and term.rows[0]["strongest"] == "written answer why"


def test_the_courses_solutions_are_named(term):
    term.add("has-reference", term.assignment.reference)
    term.add("has-loops", read_alternatives(term.assignment)["loops"])
    term.evidence()
    assert {(row["student"], row["other"], row["note"]) for row in term.rows[:2]} == {
        ("has-reference", "(reference)", "the reference solution"),
        ("has-loops", "(reference)", "the alternative solution 'loops'"),
    }


def test_members_of_a_group_are_no_pair(term):
    term.add("member1", SOURCE, group="member1")
    term.add("member2", SOURCE, group="member1")
    term.add("outsider", SOURCE)
    assert [pair for pair in term.evidence() if "(reference)" not in pair] == [("member1", "outsider")]
    assert term.rows[0]["note"] == "member1 is in a group with member2"


def test_earlier_terms_are_read_graded_or_not_and_not_set_against_each_other(term, tmp_path):
    term.add("now", SOURCE)
    Term(tmp_path / "graded", term.assignment).add("then", SOURCE)
    write_tree(tmp_path / "raw", {"before/bio.py": SOURCE.encode(), "idle/bio.py": b"x = 1"})
    pairs = list(term.evidence(tmp_path / "graded", tmp_path / "raw", term.out))
    assert pairs[:2] == [("now", f"{tmp_path}/graded/then"), ("now", f"{tmp_path}/raw/before")]
    assert {student for student, _ in pairs} == {"now"}


def test_hostile_text_is_not_run_and_stays_text(term, tmp_path):
    marker = tmp_path / "ran"
    chain = "".join(f"    v{n + 1} = [v{n}]\n" for n in range(1500))
    hostile = {
        "run": f"open({str(marker)!r}, 'w')\n",
        "brackets": "def bio_encode(x):\n    return " + "(" * 3000 + ")" * 3000,
        "sum": "def span_f1(x):\n    return " + "x+" * 900 + "x\n",
        "chain": f"def is_valid_sequence(v0):\n{chain}    return v1500\n",
        "doubling": "def d(x):\n    return x + x\ndef is_valid_transition(x):\n    return " + "d(" * 80 + "x" + ")" * 80,
        "bytes": "def bio_encode(x):\n    return '\0', 0x" + "f" * 9000 + '\n"""\\',
        "bio": SOURCE.replace("    return out", "    return out  # <script>alert(1)</script> \u202e and so on"),
    }  # fmt: skip
    for student in ("=cmd", "two"):
        term.add(student, hostile, name="<b>bold</b>")
    assert term.evidence()["'=cmd", "two"] > 10 and not marker.exists()
    assert "&lt;script&gt;" in term.page and not any(text in term.page for text in ("<script", "<b>", "\u202e"))


def test_what_cannot_be_compared_is_said(term, tmp_path):
    with pytest.raises(UserError, match="no result"):
        term.evidence()
    term.add("old", exercises=wrong("[]"))
    with pytest.raises(UserError, match="'seqlab grade' into it again"):
        term.evidence()
    term.add("new", SOURCE)
    write_tree(term.out, {"damaged/result.json": b"{"})
    term.evidence()
    assert "damaged" in term.warnings[0] and "no code for old" in term.warnings[1]
    with pytest.raises(UserError, match="There is no"):
        term.evidence(tmp_path / "nowhere")


def test_a_graded_class_with_a_notebook_is_compared_and_nothing_else_changes(tmp_path, monkeypatch):
    make_course(tmp_path)
    monkeypatch.chdir(tmp_path)
    own = "def is_leap(y):\n    return [y % k == 0 for k in (4, 100, 400)].count(True) in (1, 3)\n"
    cells = [{"cell_type": "code", "source": text} for text in (own.replace("y", "n"), "%time 1")]
    files = {"notebook/dates.ipynb": json.dumps({"cells": cells}).encode()}
    for student, code in {"module": own, "other": NO_CENTURIES}.items():
        files |= {f"{student}/{name}": text for name, text in modules(is_leap=code).items()}
    write_tree(tmp_path / "class", files)
    run_here("grade", "dates", "class", "--out", "out", "--jobs", 1)
    before = read_tree(tmp_path / "out")
    run_here("compare", "out")
    after = read_tree(tmp_path / "out")
    assert after.pop("compare.csv").splitlines()[1].startswith(b"module,notebook,") and after.pop("compare.html")
    assert b'href="compare.html"' in after.pop("report.html") and b"compare.html" not in before.pop("report.html")
    assert after == before


def test_the_handouts_words_are_no_evidence(term):
    pasted = [term.assignment.stubs["bio"], (term.assignment.public / "README.md").read_text("utf-8")]
    pasted = [
        part
        for text in pasted
        for part in text.split("\n\n")[::2]
        if len(re.findall(r"\w+", part)) > 9 and "#" not in part
    ]
    comments = "".join(f"    # {line}\n" for text in pasted for line in text.replace('"""', "").splitlines())
    term.add("one", f"def label_list(types):\n{comments}    return sorted(types)\n")
    term.add("other", f"def bio_decode(labels):\n{comments}    return labels[::2]\n")
    assert ("one", "other") not in term.evidence()
