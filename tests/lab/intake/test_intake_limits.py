"""Each limit in docs/reference.md, from both sides and at its real size."""

import re

import pytest
from term_samples import RIGHT, notebook, with_question, write, zipped

from seqlab.intake import limits
from seqlab.intake.entries import read_one


def padded(text, size):
    return text + " " * (size - len(text))


def share(total, most):
    return [most] * (total // most) + [total % most] * bool(total % most)


def nested(depth):
    files = {"years.py": RIGHT}
    for _ in range(depth):
        files = {"w.zip": zipped(files)}
    return files


def stored(size):
    """A zip is read from its end, so anything may come before it."""
    archive = zipped({"years.py": RIGHT})
    return {"w.zip": (size - len(archive), archive)}


def listed(size):
    """Each name costs 46 bytes more than its length."""
    names = [f".venv/{index}".ljust(n - 46, "x") for index, n in enumerate(share(size - 46 - len("years.py"), 60_000))]
    return {"w.zip": zipped({"years.py": RIGHT} | dict.fromkeys(names, ""))}


def notebooks(size):
    return {"w.zip": zipped({f"{i}.ipynb": padded(notebook(RIGHT), n) for i, n in enumerate(share(size, 20_000_000))})}


CASES = {
    "CODE_BYTES": (lambda n: {"years.py": padded(RIGHT, n)}, "is over the limit of 1 MB"),
    "CODE_BYTES in a notebook": (lambda n: {"n.ipynb": notebook(padded(RIGHT, n))}, "has code over the limit of 1 MB"),
    "NOTEBOOK_BYTES": (lambda n: {"n.ipynb": padded(notebook(RIGHT), n)}, "is over the limit of 20 MB"),
    "NOTEBOOK_CELLS": (lambda n: {"n.ipynb": notebook(RIGHT, *[""] * (n - 1))}, "more than 5,000 cells"),
    "ARCHIVE_BYTES": (stored, "zips over the limit of 256 MB"),
    "ARCHIVE_INDEX_BYTES": (listed, "zipped files over the limit of 16 MB"),
    "ARCHIVES": (lambda n: {f"{i}.zip": zipped({"years.py": RIGHT}) for i in range(n)}, "more than the 20"),
    "ARCHIVE_DEPTH": (nested, "a zip inside 3 others"),
    "FOLDER_DEPTH": (lambda n: {"d/" * n + "years.py": RIGHT}, "more than 20 folders deep"),
    "NAMES": (
        lambda n: {"w.zip": zipped({"years.py": RIGHT} | {f"data/{i}": "" for i in range(n - 3)})},
        "past 20,000 files and folders",
    ),
    "FILES": (lambda n: {"years.py": RIGHT} | {f"a{i}.py": "" for i in range(n - 1)}, "Only 200 of the 201"),
    "TEXT_BYTES": (notebooks, "text over the limit of 64 MB"),
    "ALL_CODE_BYTES": (
        lambda n: {"years.py": RIGHT} | {f"a{i}.py": "#" * k for i, k in enumerate(share(n - len(RIGHT), 2**20))},
        "code over the limit of 8 MB",
    ),
    "ANSWER_CHARACTERS": (lambda n: {"years.py": RIGHT, "answers.md": "## why_leap\n" + "a" * n}, "too long to show"),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("excess", [0, 1])
def test_limit(calendar, tmp_path, case, excess):
    make, words = CASES[case]
    files = make(getattr(limits, case.split()[0]) + excess)
    found = read_one(write(tmp_path / "s1", files), with_question(calendar))
    for name in files:
        (tmp_path / "s1" / name).unlink()
    if excess:
        assert words in " ".join([found.problem or "", *found.flags])
    else:
        assert (found.problem, found.flags) == (None, [])
        assert RIGHT in found.modules["years"].text


def test_every_limit_is_tried_and_documented(course):
    stated = {name: value for name, value in vars(limits).items() if name.isupper() and name != "MB"}
    assert stated.keys() - CASES.keys() == {
        "PAPERS",
        "PAPER_BYTES",
        "PICTURES",
        "PICTURE_BYTES",
    }  # Tried with the answers.
    table = (course.root / "docs/reference.md").read_text("utf-8").split("## Limits on ")[1]
    figures = [f"{value // limits.MB} MB" if "BYTES" in name else f"{value:,}" for name, value in stated.items()]
    assert sorted(re.findall(r"(?m)\| (\d[\d,]*(?: MB)?) \|$", table)) == sorted(figures)


def test_a_bomb_is_refused_by_its_size_and_one_that_lies_by_its_checksum(calendar, tmp_path):
    assignment = calendar.assignment("calendar")
    size = 30 * limits.MB
    bomb = zipped({"years.py": padded(RIGHT, size)})
    liar = bomb.replace(size.to_bytes(4, "little"), (100_000).to_bytes(4, "little"))
    write(tmp_path, {"bomb.zip": bomb, "liar.zip": liar})
    assert read_one(tmp_path / "bomb.zip", assignment).problem == "years.py is over the limit of 1 MB."
    assert read_one(tmp_path / "liar.zip", assignment).problem == "years.py is damaged."
