"""The pages in a real browser."""

import shutil

import pytest
from term_samples import RIGHT, WRONG, Staff, result

from seqlab.core.files import write_tree
from seqlab.reports.feedback import feedback_html, staff_html

HOSTILE = "<script>document.title='owned'</script><img src=x onerror=\\\"document.title='owned'\\\">" + "w" * 200


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=chromium) as launched:
        yield launched


def test_the_pages_work_offline_on_a_phone_in_light_and_dark(calendar, seqlab, browser):
    body = f'    print("printed".upper(), "{HOSTILE}")\n    return "{HOSTILE}"'
    text = f'def is_leap(year):\n{body}\nraise ValueError("{HOSTILE}")'
    write_tree(calendar.root, {"class/markup/years.py": text.encode()})
    assert seqlab("grade", "calendar", "class", "--out", "out", cwd=calendar.root).returncode == 0
    backgrounds = set()
    for scheme, name in [("light", "feedback"), ("dark", "feedback"), ("light", "staff")]:
        page, requests = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme=scheme), []
        page.on("request", lambda request: requests.append(request.url))  # noqa: B023
        page.goto(url := (calendar.root / "out" / "markup" / f"{name}.html").as_uri())
        assert (requests, page.title()) == ([url], "calendar: markup")
        assert page.locator("script, img").count() == 0
        assert "<script>" in page.inner_text("section")
        assert ("PRINTED" in page.inner_text("body")) == (name == "staff")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate("[...document.querySelectorAll('pre')].every(e => e.scrollWidth <= e.clientWidth)")
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert "def is_leap(year):" in page.inner_text("aside")
    page.click("text=Class report")
    assert page.title() == "calendar: class report"
    assert len(backgrounds) == 2


def test_a_wide_table_is_folded_on_a_phone(browser):
    graded, cells = result("a"), [f"cell{number}" for number in range(12)]
    rows = ["  ".join([heading, *cells]) for heading in ("gold", "pred")]
    graded.exercises[0].first_wrong = "\n".join(["These differ.", *rows])
    page = browser.new_page(viewport={"width": 360, "height": 700})
    for text in (feedback_html(graded, "full"), staff_html(graded)):
        page.set_content(text)
        assert page.evaluate("[...document.querySelectorAll('pre')].every(e => e.scrollWidth <= e.clientWidth)")
        shown = [line.split() for line in page.inner_text("section").splitlines() if line.startswith("pred")]
        assert len(shown) > 1 and [cell for row in shown for cell in row[1:]] == cells


def test_from_the_home_page_to_the_students_behind_a_count(calendar, monkeypatch, browser):
    staff = Staff(calendar, monkeypatch)
    staff.write({"class/s10/years.py": WRONG, "class/s2/years.py": RIGHT, "class/s3/years.py": f"{WRONG}# review x"})
    staff("grade calendar class")
    staff("status", 1)
    page = browser.new_page(viewport={"width": 360, "height": 700})

    def shown():
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        return [text.split()[0] for text in page.locator("#list tbody th:visible").all_inner_texts()]

    for link in ("Term page", "Code to review: 1."):
        page.goto((staff.root / "graded/index.html").as_uri())
        page.click(f"text={link}")
        page.wait_for_selector("#search")
        if link == "Term page":
            page.click(".hint a")
        assert shown() == ["s3"]
        page.select_option("#filter", "")
        for heading, order in [("Student", "s2 s3 s10"), ("Total", "s3 s10 s2"), ("Total", "s2 s3 s10")]:
            page.click(f"#list button:text('{heading}')")
            assert shown() == order.split()
        page.fill("#search", "S2")
        assert shown() == ["s2"]
    page.click("small:has-text('failed') a")
    assert shown() == ["s3", "s10"]
