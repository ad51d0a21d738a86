"""Sharing out the answers, and marking them in a browser."""

import json
import re
import shutil
from contextlib import suppress

import psutil
import pytest
from term_samples import result, with_question, write

from seqlab.core.errors import UserError
from seqlab.course.folder import Course
from seqlab.marks.policy import Policy
from seqlab.reports.marking import Request, write_marking
from seqlab.reports.summary import write_summary

RUBRIC = "## why_leap\n\n| Item | Points | For |\n|--|--|--|\n| orbit | 2 | The orbit |\n| rule | 3 | The rule |\n"
HOSTILE = "</script><img src=x onerror=\"document.title='run'\"> $x^2$ " + "w" * 200


class Class:
    def __init__(self, calendar):
        self.root, self.results = calendar.root, {}
        self.assignment = with_question(calendar)
        write(self.root, {"solutions/calendar/rubric.md": RUBRIC})
        for student in ("first", "second", "third"):
            self.hand_in(student, HOSTILE)

    def hand_in(self, student, text, **fields):
        self.results[student] = result(
            student, name=f"{student} name", answers={"why_leap": text} if text else {}, **fields
        )
        write(self.root / "graded", {f"{student}/result.json": self.results[student].model_dump_json()})
        write_summary(self.root / "graded", self.assignment, list(self.results), {})

    def share(self, *markers, **options):
        write_marking(
            Course(self.root), self.root / "graded", self.root / "marking", Request(list(markers), [], **options)
        )
        return [self.root / f"marking/calendar-{marker}.html" for marker in markers]

    def students(self, *markers):
        texts = [re.search(r'id="share">(.*?)</script>', page.read_text())[1] for page in self.share(*markers)]
        return [[answer["student"] for answer in json.loads(text)["answers"]] for text in texts]

    def marks(self):
        policy = Policy.load(self.assignment)
        written = {student: policy.apply(one).adjustments[0] for student, one in self.results.items()}
        return {student: (mark.points, mark.comment) for student, mark in written.items()}


@pytest.fixture
def group(calendar):
    return Class(calendar)


def test_a_late_hand_in_moves_nobodys_share(group):
    assert group.students("ta1", "ta2") == [["first", "second"], ["third"]]
    group.hand_in("a_late", "Because.")
    group.hand_in("blank", "")
    group.hand_in("partner", HOSTILE, group="first")
    assert group.students("ta2", "ta1") == [["a_late", "third"], ["first", "second"]]
    write(group.root, {"adjustments.csv": "student,assignment,item,value\nfirst,calendar,why_leap,1\n"})
    assert group.students("ta3") == [["a_late", "second", "third"]]


def test_hidden_names_are_nowhere_in_what_a_marker_gets(group):
    write(group.root, {"graded/secret/papers/secret.pdf": "%PDF"})
    group.hand_in("secret", "", papers=["papers/secret.pdf"])
    (page,) = group.share("ta1", anonymous=True)
    (paper,) = page.parent.glob("*/*.pdf")
    assert paper.name in page.read_text() and not re.search("secret|third", page.read_text() + paper.name)


def test_a_table_has_those_who_wrote_nothing_and_is_never_overwritten(group):
    group.hand_in("blank", "")
    group.share("ta1", table=True)
    with pytest.raises(UserError, match="may hold marks"):
        group.share("ta1", table=True)
    table = (group.root / "marking/marks-calendar-ta1-table.csv").read_text("utf-8")
    write(group.root, {"marks.csv": table.replace("why_leap,,", "why_leap,4,Clear.", 1)})
    assert group.marks() == dict.fromkeys(group.results, (None, "")) | {"blank": (4, "Clear.")}


def kill_browser(profile):
    """As a crash would. Only this test's own descendants are looked at."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if f"--user-data-dir={profile}" in " ".join(child.cmdline()):
                for process in [child, *child.children(recursive=True)]:
                    with suppress(psutil.Error):
                        process.kill()


def test_marking_by_keyboard_through_a_reload_and_a_crash(group, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed.")
    (path,) = group.share("ta1")
    with playwright.sync_playwright() as driver:

        def start():
            options = {"executable_path": chromium, "viewport": {"width": 375, "height": 700}}
            page = driver.chromium.launch_persistent_context(tmp_path / "profile", **options).pages[0]
            page.goto(path.as_uri())
            page.wait_for_selector("#items input")
            return page

        def save(page):
            with page.expect_download() as download:
                page.keyboard.press("s")
            download.value.save_as(group.root / download.value.suggested_filename)

        page = start()
        assert "<img" in page.inner_text("#answer") and page.locator("#answer msup").count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        page.keyboard.type('1c=Say "why", 2 ways\n\n2-r1')
        page.reload()
        playwright.expect(page.locator("#points")).to_have_text("2.5 / 5")
        page.keyboard.type("uf")
        page.evaluate("readDatabase()")  # It waits for the write, which takes milliseconds.
        kill_browser(tmp_path / "profile")

        page = start()
        assert page.inner_text("#progress") == "3 of 3 marked, 3 not yet in a file"
        save(page)
        said = '=Say "why", 2 ways'
        assert group.marks() == {"first": (2, said), "second": (2.5, said), "third": (5, "")}

        group.hand_in("first", "Something else.")
        write(group.root, {"solutions/calendar/rubric.md": RUBRIC.replace("| 2 |", "| 1 |").replace("| 3 |", "| 4 |")})
        group.share("ta1")
        page.reload()
        playwright.expect(page.locator("#progress")).to_have_text("2 of 3 marked")
        page.keyboard.type("uy")
        save(page)
        assert group.marks() == {"first": (1, said), "second": (3.5, said), "third": (5, "")}
        assert Policy.load(group.assignment).apply(group.results["first"]).flags == []
        page.context.close()
