"""Every declared picture, on each right solution and on catalogued mistakes."""

import subprocess
import sys
from contextlib import contextmanager
from unittest import mock

import pytest
from conftest import ROOT

from seqcheck.core.picture import Grid, Spans
from seqcheck.explain.checkpoints import read_declarations
from seqcheck.explain.drawing import draw
from seqcheck.source.loader import Loader
from seqcheck.source.program import Program, Source
from seqcheck.views.svg import page
from seqlab.core.files import write_tree
from seqlab.course.folder import Course
from seqlab.course.mistakes import read_alternatives
from seqlab.course.stubs import definitions
from seqlab.release.handout import handout_files


@contextmanager
def drawing(hw):
    """Gives a function that draws an exercise, with its module's text changed."""
    plan, public = Course(ROOT).plan(hw), ROOT / "assignments" / hw
    manifest = plan.selection.whole
    with (
        mock.patch.object(sys, "path", [str(public), *sys.path]),
        mock.patch.object(sys, "meta_path", sys.meta_path[:]),
    ):
        declared = read_declarations(public)

        def drawn(name, change=lambda text: text):
            texts = plan.reference | {manifest.homes[name]: change(plan.reference[manifest.homes[name]])}
            loader = Loader(Program({module: Source(f"{module}.py", text) for module, text in texts.items()}), manifest)
            loader.libraries.update(plan.given)
            loader.install()
            loader.get(name)
            return list(draw(loader, name, declared))

        drawn.names, drawn.homes = list(declared.pictures), manifest.homes
        yield drawn
        for module in [*plan.reference, *plan.given]:
            sys.modules.pop(module, None)


def edited(old, new, within):
    def change(text):
        head, _, rest = text.partition(f"def {within}(")
        assert old in rest
        return f"{head}def {within}({rest.replace(old, new, 1)}"

    return change


@pytest.mark.parametrize(
    "hw", ["hw1_spans", *(pytest.param(hw, marks=pytest.mark.slow) for hw in ("hw2_hmm", "hw4_crf"))]
)
def test_right_code_in_every_style_is_drawn_with_no_cell_marked(hw, course):
    styles = read_alternatives(course.assignment(hw)).values()
    with drawing(hw) as drawn:
        for name in drawn.names:
            texts = [style.get(drawn.homes[name], "") for style in styles]
            for other in ["", *(text for text in texts if name in definitions(text))]:
                for run in drawn(name, lambda text, other=other: f"{text}\n{other}"):
                    assert run.is_right and run.pictures, (name, other, run)
                    assert not any(getattr(picture, "wrong", None) for picture in run.pictures)
                    assert "<svg" in page(name, run.pictures)


def test_the_lessons_sentence_with_its_pointers_and_path():
    with drawing("hw4_crf") as drawn:
        (grid,) = drawn("viterbi")[0].pictures
    assert [cell for row in grid.cells for cell in row] == pytest.approx(
        [0.1, 3.7, 11.7, 3, 3.8, 8.6, 0.5, 8, 8.7, 0.2, 1.1, 6.3]
    )
    assert (grid.path, grid.pointers) == ([1, 2, 0], [[None, 1, 2]] * 4)
    assert "11.70" in page("", [grid])


@pytest.mark.parametrize(
    ("old", "new", "cell", "path"),
    [
        ("+ transitions)", "+ transitions.T)", (2, 1), [1, 2, 0]),
        ("scores = emissions[0]", "scores = emissions[0] * 2", (0, 0), [1, 2, 0]),
        ("path[::-1]", "path", None, [0, 2, 1]),
        ("return path[::-1]", "return paths[::-1]", None, []),
    ],
)
def test_wrong_code_has_its_first_wrong_cell_and_its_own_path(old, new, cell, path):
    with drawing("hw4_crf") as drawn:
        run = drawn("viterbi", edited(old, new, "viterbi"))[0]
    assert (run.is_right, run.pictures[0].wrong, run.pictures[0].path) == (False, cell, path)
    assert ("✗" in page("", run.pictures)) == bool(cell)


def test_a_handout_checks_and_draws_from_its_packed_kit(course, tmp_path):
    assignment = course.assignment("hw1_spans")
    ends_early = (
        assignment.reference["bio"] + "\n_right = bio_decode\ndef bio_decode(labels):\n    return _right(labels)[:-1]\n"
    )
    own = {"bio.py": ends_early.encode(), "random.py": b"raise SystemExit(9)"}
    write_tree(tmp_path, handout_files(assignment, hints="") | own)

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", "seqcheck", *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    code, screen = run()
    assert code == 1 and "Fix bio_decode first" in screen and "--show bio_decode" in screen
    assert len(screen.splitlines()) <= 24
    assert run("--show", "bio_decode")[0] == 0
    assert "✗ LOC" in (tmp_path / "show-bio_decode.html").read_text("utf-8")
    assert "Hint 1 of 3" in run("--hint", "bio_decode")[1]
    (tmp_path / "seqcheck/kit.zip").write_bytes(b"cut short")
    code, screen = run()
    assert code == 2 and "kit.zip is missing or damaged" in screen


@pytest.mark.parametrize(
    "misfit",
    [
        lambda: Grid("", ["a"], ["b"], [[1, 2]]),
        lambda: Grid("", ["a"], ["b"], [[1]], path=[3]),
        lambda: Grid("", ["a"], ["b"], [[1]], pointers=[[-1]]),
        lambda: Grid("", [], [], []),
        lambda: Spans("", ["a"], {"yours": [("X", 0, 2)]}),
    ],
)
def test_a_picture_whose_parts_do_not_fit_is_refused(misfit):
    with pytest.raises(ValueError):
        misfit()


def test_what_the_code_returns_stays_text():
    with drawing("hw1_spans") as drawn:
        (run,) = drawn(
            "bio_decode", lambda text: text + "\ndef bio_decode(labels): return [('<script>', 0, 2), ('X', 7, 99)]"
        )
    assert run.pictures[0].rows["yours"] == [("<script>", 0, 2)]
    assert "<script>" not in page("", run.pictures)


def test_nothing_unasked_spells_out_the_backward_recursion():
    with drawing("hw4_crf"):
        tables = read_declarations(ROOT / "assignments" / "hw4_crf").checkpoints["marginals"].tables
    backward = [route for routes in tables for route in routes if route.backward]
    assert backward and not any(route.working(1, 1) or route.slips(1, 1) for route in backward)
