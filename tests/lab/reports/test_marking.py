"""Sharing out the answers and the code to review, and marking them in a browser."""

import json
import re
import shutil
from contextlib import contextmanager, suppress

import psutil
import pytest
from term_samples import RIGHT, WRONG, Staff

from seqlab.core.result import read_result

RUBRIC = "## why_leap\n\n| Item | Points | For |\n|--|--|--|\n| orbit | 2 | The orbit |\n| rule | 3 | The rule |\n"
HOSTILE = "</script><img src=x onerror=\"document.title='run'\"> $x^2$ " + "w" * 200
PNG = b"\x89PNG\r\n\x1a\n"


class Marking(Staff):
    def hand_in(self, **students):
        """Each student's written answer, or their files."""
        for student, work in students.items():
            files = work if isinstance(work, dict) else {"answers.md": f"## why_leap\n\n{work}\n"}
            self.write({f"class/{student}/{name}": text for name, text in ({"years.py": RIGHT} | files).items()})
        self("grade calendar class")

    def share(self, markers="ta1", options=""):
        self(f"mark graded/calendar --markers {markers} {options}")
        return [self.root / f"marking/calendar-{marker}.html" for marker in markers.split(",")]

    def answers(self, markers="ta1", options=""):
        texts = [re.search(r'id="share">(.*?)</script>', page.read_text())[1] for page in self.share(markers, options)]
        return [json.loads(text)["answers"] for text in texts]

    def students(self, markers="ta1"):
        return [[answer["student"] for answer in share] for share in self.answers(markers)]

    def results(self):
        self("status", None)
        return {path.parent.name: read_result(path) for path in sorted(self.root.glob("graded/calendar/*/result.json"))}

    def marks(self, item="why_leap"):
        found = {s: [a for a in result.adjustments if a.item == item] for s, result in self.results().items()}
        return {student: (marks[0].points, marks[0].comment) for student, marks in found.items() if marks}


@pytest.fixture
def staff(calendar, monkeypatch):
    staff = Marking(calendar, monkeypatch)
    staff.write({"solutions/calendar/rubric.md": RUBRIC})
    return staff


@pytest.fixture
def group(staff):
    staff.hand_in(first=HOSTILE, second=HOSTILE, third=HOSTILE)
    return staff


def doubtful(behaviour, more=""):
    return {"years.py": f"{more}{WRONG}    # review {behaviour}\n"}


def test_a_late_hand_in_moves_nobodys_share(group):
    assert group.students("ta1,ta2") == [["first", "second"], ["third"]]
    group.rule("partner,calendar,group,first,")
    group.hand_in(a_late="Because.", blank="")
    assert group.students("ta2,ta1") == [["a_late", "third"], ["first", "second"]]
    group.rule("first,calendar,why_leap,1,")
    assert group.students("ta3") == [["a_late", "second", "third"]]


def test_hidden_names_are_nowhere_in_what_a_marker_gets(group):
    group.hand_in(secret={"secret.pdf": "%PDF-"})
    (page,) = group.share(options="--anonymous")
    (paper,) = page.parent.glob("*/*.pdf")
    assert paper.name in page.read_text() and not re.search("secret|third", page.read_text() + paper.name)


@pytest.mark.parametrize(("name", "content"), [("work.pdf", "%PDF-1"), ("work.docx", "PK"), ("photo.png", PNG)])
def test_an_answer_that_is_only_in_a_document_or_a_photo_waits_for_a_mark(staff, name, content):
    staff.hand_in(paper={name: content}, blank="", typed="So.")
    assert {student: result.unmarked for student, result in staff.results().items()} == {
        "blank": [],
        "paper": ["why_leap"],
        "typed": ["why_leap"],
    }
    assert "Answers to mark: 2." in staff("status", 1)
    ((answer, _),) = staff.answers()
    (copy,) = answer["papers"] + answer["photos"]
    assert copy.endswith(name[-4:]) and (staff.root / "marking" / copy).exists()


def test_a_table_has_those_who_wrote_nothing_and_is_never_overwritten(group):
    group.hand_in(blank="")
    group.share(options="--table")
    assert "may hold marks" in group("mark graded/calendar --markers ta1 --table", 2)
    table = "marking/marks-calendar-ta1-table.csv"
    group.write({table: group.read(table).replace("why_leap,,", "why_leap,4,Clear.", 1)})
    assert group.marks() == dict.fromkeys(["first", "second", "third"], (None, "")) | {"blank": (4, "Clear.")}


def test_only_another_markers_mark_is_warned_of(group):
    key = group.results()["first"].answer_key("why_leap")
    row = f"student,assignment,item,value,marker,answer\nfirst,calendar,why_leap,3,ta1,{key}\n"
    group.write({"marks.csv": row, "marks (1).csv": row})
    assert [answer["others"] for answer in group.answers()[0]] == [[], [], []]
    group.write({"marks (1).csv": row.replace("ta1", "ta2")})
    assert group.answers()[0][0]["others"] == ["ta2 gave 3."]


def test_a_group_of_like_behaviour_goes_to_one_marker(staff):
    staff.hand_in(a=doubtful("x"), b=doubtful("y"), c=doubtful("x"), d=doubtful("x"), sure={"years.py": WRONG})
    assert "3 to review, in 1 group" in staff("mark graded/calendar --markers ta1,ta2 --question is_leap")
    shares = staff.answers("ta1,ta2", "--question is_leap")
    assert [[answer["student"] for answer in share] for share in shares] == [["a", "c", "d"], ["b"]]
    staff.rule("b,calendar,is_leap,8,", "c,calendar,excused,,", "*,calendar,is_leap,+1,")
    assert "Code to review: 2." in staff("status", 1)
    assert [answer["student"] for answer in staff.answers(options="--question is_leap")[0]] == ["a", "d"]


def kill_browser(profile):
    """As a crash would. Only this test's own descendants are looked at."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if f"--user-data-dir={profile}" in " ".join(child.cmdline()):
                for process in [child, *child.children(recursive=True)]:
                    with suppress(psutil.Error):
                        process.kill()


@contextmanager
def browser(profile):
    """Gives what opens a page, in a window the size of a phone."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed.")
    with playwright.sync_playwright() as driver:

        def start(path):
            options = {"executable_path": chromium, "viewport": {"width": 375, "height": 700}}
            page = driver.chromium.launch_persistent_context(profile, **options).pages[0]
            page.goto(path.as_uri())
            page.wait_for_selector("#work")
            return page

        yield start, playwright.expect


def save(page, folder):
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(folder / download.value.suggested_filename)


def test_marking_by_keyboard_through_a_reload_and_a_crash(group, tmp_path):
    group.hand_in(third=HOSTILE + "\n\nLong." * 200)
    (path,) = group.share()
    with browser(tmp_path / "profile") as (start, expect):
        page = start(path)
        assert "<img" in page.inner_text("#answer") and page.locator("#answer msup").count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        for typed, points in [("50", "Not marked"), ("0,5", "0.5 / 5"), ("x", "0.5 / 5"), ("1.5", "1.5 / 5")]:
            page.keyboard.type(f"a{typed}\n")
            assert page.inner_text("#points") == points
        page.keyboard.type('x\nc=Say "why", 2 ways\nk1cEarlier\nr2r1r2\n2-')
        page.reload()
        expect(page.locator("#points")).to_have_text("2.5 / 5")
        assert page.locator(".use").all_inner_texts() == ['=Say "why", 2 ways', "Earlier"]
        page.keyboard.type("uf")
        for size in ({"width": 375, "height": 900}, {"width": 1200, "height": 700}):
            page.set_viewport_size(size)
            page.locator("#answer p").last.scroll_into_view_if_needed()
            expect(page.locator("#items")).to_be_in_viewport()
        page.evaluate("readDatabase()")  # It waits for the write, which takes milliseconds.
        kill_browser(tmp_path / "profile")

        page = start(path)
        assert page.inner_text("#progress") == "3 of 3 marked, 3 not yet in a file"
        save(page, group.root)
        said = '=Say "why", 2 ways'
        assert group.marks() == {"first": (2, f"{said}\nEarlier"), "second": (2.5, said), "third": (5, "")}

        group.hand_in(first="Something else.")
        group.write({"solutions/calendar/rubric.md": RUBRIC.replace("| 2 |", "| 1 |").replace("| 3 |", "| 4 |")})
        group.share()
        page.reload()
        expect(page.locator("#progress")).to_have_text("2 of 3 marked")
        page.keyboard.type("uy")
        save(page, group.root)
        assert [points for points, _ in group.marks().values()] == [1, 3.5, 5]
        assert group.results()["first"].flags == []
        page.context.close()


def test_reviewing_code_in_groups_and_commenting_on_its_lines(staff, tmp_path):
    staff.hand_in(a=doubtful("x"), b=doubtful("x"), c=doubtful("x"), d=doubtful("y"), sure={})
    (path,) = staff.share(options="--question is_leap --anonymous")
    order = {answer["student"]: answer["group"] for answer in staff.answers(options="--question is_leap")[0]}
    assert len(set(order.values())) == 2
    with browser(tmp_path / "profile") as (start, _):
        page = start(path)
        assert (
            "year % 4 == 0" in page.inner_text("#answer")
            and page.evaluate("document.documentElement.scrollWidth") == 375
        )
        page.keyboard.type("ycA fair try.\nno3")  # Accept for all three, and then give b three tenths.
        page.click("text=return year")
        page.keyboard.type("What of <b>1900</b>?\n\n5")
        page.select_option("#question", "Everyone's code")
        page.select_option("#who", label="5. sure")
        page.click("text=return year")
        assert page.locator("#remarks option").all_text_contents() == ["What of <b>1900</b>?"]
        page.keyboard.type("Neat.\n")
        assert page.inner_text("#progress").startswith("4 of 4 marked")
        save(page, staff.root)
        page.context.close()

    def state():
        return {student: (result.total, result.to_review, result.flags) for student, result in staff.results().items()}

    def beside(student):
        text = staff.read(f"graded/calendar/{student}/feedback.html")
        return re.findall(
            r'<mark data-n="(\d+)"[^>]*> *return year[^<]*</mark></pre>\s*<div class="remark said"><p>(.*?)</p>', text
        )

    assert state() == {s: (total, [], []) for s, total in {"a": 8, "b": 3, "c": 8, "d": 5, "sure": 10}.items()}
    assert staff.marks("is_leap")["c"] == (0, "A fair try.") and "ta1" not in staff.read(
        "graded/calendar/b/feedback.html"
    )
    assert (beside("a"), beside("b"), beside("sure")) == (
        [],
        [("2", "What of &lt;b&gt;1900&lt;/b&gt;?")],
        [("2", "Neat.")],
    )

    staff.hand_in(b=doubtful("x", "def helper():\n    return 1\n"))  # Other code changes, so both hold.
    assert state()["b"] == (3, [], []) and beside("b")[0][0] == "4"
    staff.hand_in(b={"years.py": doubtful("x")["years.py"].replace("% 4", "% 8")})
    assert state()["b"] == (8, ["is_leap"], []) and beside("b") == []
