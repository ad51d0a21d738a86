"""The feedback pages in a real browser."""

import shutil

import pytest

from seqlab.core.files import write_tree

HOSTILE = "<script>document.title='owned'</script><img src=x onerror=\\\"document.title='owned'\\\">" + "w" * 200


def test_the_pages_work_offline_on_a_phone_in_light_and_dark(calendar, seqlab):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    body = f'    print("printed".upper(), "{HOSTILE}")\n    return "{HOSTILE}"'
    text = f'def is_leap(year):\n{body}\nraise ValueError("{HOSTILE}")'
    write_tree(calendar.root, {"class/markup/years.py": text.encode()})
    assert seqlab("grade", "calendar", "class", "--out", "out", cwd=calendar.root).returncode == 0
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=chromium) as browser:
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
