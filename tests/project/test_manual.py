"""The manual's links lead somewhere, and its reference is of today's product."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.result import Adjustment, Result
from seqlab.course.settings import Gradescope, Late, Settings, Term
from seqlab.course.tailoring import Tailoring

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]


def as_html(page):
    return MarkdownIt().enable("table").render(page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"<h\d>(.*?)</h\d>", as_html(page))
    return {re.sub(r"<.*?>|&\w+;|[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in re.findall(r'<\w+ [^>]*?(?:href|src)="(?!https?:)(.*?)"', as_html(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_tool_names_only_pages_that_exist():
    for path in (ROOT / "autograder").rglob("*.py"):
        for name in re.findall(r"docs/([\w-]+\.md)", path.read_text("utf-8")):
            assert (DOCS / name).exists(), path


def test_the_reference_of_commands_is_current():
    current = runpy.run_path(str(DOCS / "commands.py"))["current"]()
    assert (DOCS / "reference.md").read_text("utf-8") == current, "Run make docs"


def test_the_checker_has_every_option_that_students_are_told_of():
    usage = subprocess.run([sys.executable, "-m", "seqcheck", "-h"], capture_output=True, text=True, check=True).stdout
    named = re.findall(r"--\w+", (DOCS / "learning.md").read_text("utf-8"))
    assert named and set(named) <= set(re.findall(r"--\w+", usage))


def test_the_architecture_names_only_source_that_exists():
    sources = "\n".join(path.as_posix() for path in (ROOT / "autograder").rglob("*.py"))
    named = re.findall(r"`([\w/]+\.py)`", (DOCS / "architecture.md").read_text("utf-8"))
    assert named and not [name for name in named if f"/{name}" not in sources]


@pytest.mark.parametrize("model", [Result, ExerciseResult, Adjustment, Settings, Late, Term, Gradescope, Tailoring])
def test_every_key_is_in_the_reference(model):
    named = re.findall(r"`\[?(\w+)", (DOCS / "reference.md").read_text("utf-8"))
    assert not set(model.model_fields) - set(named)
