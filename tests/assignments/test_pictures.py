"""The pictures in the READMEs."""

import re
import runpy

from conftest import ROOT

from seqcheck.views.svg import svg


def test_the_drawn_ones_are_current():
    for name, picture in runpy.run_path(str(ROOT / "docs" / "pictures.py"))["pictures"]().items():
        assert (ROOT / "assignments" / name).read_text("utf-8") == svg(picture) + "\n", "Run make docs"


def test_each_readme_shows_all_of_its_pictures_and_no_others():
    for readme in ROOT.glob("assignments/*/README.md"):
        shown = re.findall(r"!\[.+\]\(pictures/(.+)\)", readme.read_text("utf-8"))
        assert sorted(shown) == sorted(path.name for path in readme.parent.glob("pictures/*"))
