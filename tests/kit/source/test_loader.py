"""Imports in student code: packages, libraries that are named like their files, and stand-ins."""

import sys

import pytest

from seqcheck.core.manifest import Exercise, Manifest
from seqcheck.source.folder import read_program
from seqcheck.source.loader import Loader, Missing

MANIFEST = Manifest(1, "Test", [Exercise("f", "work", 1)], earlier={"metrics": "hw0"})
STAND_IN = "import math as m\ndef _table(): return 'stand-in'\ndef score(): return _table()\n"
OWN = (
    "import os as m\ndef score(): return 'own'\ndef _table(): return 'helper', m.__name__\ndef both(): return score()\n"
)


@pytest.fixture
def load(tmp_path, monkeypatch):
    folder = tmp_path / "NLP [Fall]"
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    loaders = []

    def load(files, stand_ins=False, work=""):
        for name, text in ({"tests/given.txt": "", "tests/stand_ins/metrics.py": STAND_IN} | files).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        loaders.append(Loader(read_program(folder, MANIFEST, [folder / work], stand_ins), MANIFEST))
        loaders[-1].install()
        return loaders[-1]

    yield load
    for name in [*loaders[0].sources, *loaders[0].packages]:
        sys.modules.pop(name, None)


@pytest.mark.parametrize("init", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "from helpers.deep.util import f",
        "import helpers.deep.util\nf = helpers.deep.util.f",
        "import helpers.deep.util as u\nf = u.f",
        "from helpers.deep import util\nf = util.f",
        "from .helpers.deep.util import *",
        "from hw1.helpers.deep.util import f",
        "def f():\n    from helpers.deep.util import f\n    return f()",
        "import importlib\nf = importlib.import_module('helpers.deep.util').f",
    ],
)
def test_packages(load, text, init):
    util = "from . import near\nfrom ..json import TWO\nfrom ...metrics import score\nimport json, loose\n"
    files = {"helpers/deep/util.py": util + "def f(): return json.dumps([near.ONE, TWO, loose.THREE, score()])"}
    files |= {"helpers/deep/near.py": "ONE = 1", "helpers/json.py": "1 / 0\nTWO = 2", "loose.py": "THREE = 3"}
    files |= dict.fromkeys(["helpers/__init__.py", "helpers/deep/__init__.py"] if init else [], "")
    loader = load(files | {"work.py": text, "metrics.py": OWN, "unused/x.py": ""})
    assert loader.get("f")() == '[1, 2, 3, "own"]'
    assert [problem.reason for problem in loader.problems] == ["ZeroDivisionError: division by zero"]
    assert ("helpers" in loader.sources, "unused.x" in loader.sources) == (init, False)


def test_a_package_comes_before_a_module_and_a_module_before_a_plain_folder(load):
    files = {"a.py": "A = 0", "a/__init__.py": "from .x import A", "a/x.py": "A = 1", "b.py": "B = 2", "b/x.py": ""}
    assert load(files | {"work.py": "import a, b\ndef f(): return a.A, b.B"}).get("f")() == (1, 2)


@pytest.mark.parametrize(
    ("line", "refused"),
    [
        ("from sklearn.metrics import score", "sklearn"),
        ("from sklearn.metrics import *", "sklearn"),
        ("from rarely_used.metrics import f1_score", "rarely_used"),
        ("from rarely_used.work import f", "rarely_used"),
        ("from . import pytest", "pytest"),
        ("from hw1.metrics import score", None),
    ],
)
def test_a_library_is_never_taken_for_a_students_file(load, line, refused):
    loader = load({"work.py": f"{line}\ndef f(): return 1", "metrics.py": OWN})
    loader.get("f")
    reasons = [problem.reason.partition(" in this")[0] for problem in loader.problems]
    assert reasons == ([f"ModuleNotFoundError: {refused} cannot be used"] if refused else [])


@pytest.mark.parametrize(
    "text",
    [
        "from metrics import score, _table, both\ndef f(): return score(), _table(), both()",
        "from hw0.metrics import *\nfrom hw0.metrics import _table\ndef f(): return score(), _table(), both()",
        "import metrics as x\ndef f(): return x.score(), x._table(), x.both()",
    ],
)
def test_own_helpers_show_through_a_stand_in(load, text):
    loader = load({"work.py": text, "metrics.py": OWN}, stand_ins=True)
    assert loader.get("f")() == ("stand-in", ("helper", "os"), "stand-in")


def test_an_own_earlier_module_is_not_run_for_what_the_stand_in_has(load):
    loader = load({"work.py": "from metrics import score as f", "metrics.py": "1 / 0"}, stand_ins=True)
    assert (loader.get("f")(), loader.problems) == ("stand-in", [])


def test_a_notebook_starts_with_the_prelude_and_finds_its_helpers(load):
    cells = '{"cells": [{"cell_type": "code", "source": "from lib import x\\ndef f(): return x.ONE + TWO\\n1 / 0"}]}'
    loader = load({"n.ipynb": cells, "tests/prelude.txt": "TWO = 2\n", "lib/x.py": "ONE = 1"}, work="n.ipynb")
    assert loader.get("f")() == 3
    assert "n.ipynb, cell 1, line 3: Zero" in str(loader.problems[0])


def test_what_is_missing_names_its_exercise(load):
    with pytest.raises(Missing) as caught:
        load({"work.py": "def f(): ..."}).get("f")
    assert caught.value.name == "f"
