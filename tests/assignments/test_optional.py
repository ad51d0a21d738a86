"""The exercises that are off until a course turns them on."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT, unpacked

from seqcheck.core.suite import PUBLIC_SEED
from seqcheck.explain.nudges import NUDGES, parse_nudges
from seqlab.core.files import write_tree
from seqlab.course.folder import Course
from seqlab.release.handout import handout_files
from seqlab.release.readme import tailored_readme

EXERCISES = {name: Course(ROOT).selection(name).whole.exercises for name in Course(ROOT).names}
OPTIONAL = {hw: names for hw, found in EXERCISES.items() if (names := [e.name for e in found if e.optional])}


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    """The course with every optional exercise as extra credit."""
    root = tmp_path_factory.mktemp("everything")
    for side in ("assignments", "solutions"):
        shutil.copytree(ROOT / side, root / side)
    tables = [f"[assignments.{hw}]\nextra = {json.dumps(names)}\n" for hw, names in OPTIONAL.items()]
    (root / "seqlab.toml").write_text("".join(["format = 1\n", *tables]))
    return Course(root)


def solved_handout(assignment, folder):
    answers = {f"{module}.py": text.encode() for module, text in assignment.reference.items()}
    write_tree(folder, handout_files(assignment, hints="") | answers)
    return folder


def run(folder, *args):
    done = subprocess.run([sys.executable, *args], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("hw", OPTIONAL)
def test_a_default_handout_does_not_mention_them(hw, course):
    assignment = course.assignment(hw)
    files = unpacked(handout_files(assignment, hints=""))
    mention = re.compile(rf"\b({'|'.join(OPTIONAL[hw])})\b".encode())
    assert [name for name, content in files.items() if mention.search(content)] == []
    assert (assignment.max_score, tailored_readme(assignment).doubts) == (100, [])


@pytest.mark.parametrize("hw", OPTIONAL)
def test_turned_on_they_are_in_the_readme_and_the_stubs(hw, everything):
    assignment = everything.assignment(hw)
    readme = tailored_readme(assignment).text
    for name in OPTIONAL[hw]:
        assert re.search(rf"\| `{name}` .*\(extra credit\)", readme)
        assert f"def {name}(" in assignment.stubs[assignment.manifest.homes[name]]
    assert assignment.max_score == 100


@pytest.mark.parametrize("hw", EXERCISES)
def test_even_with_all_of_them_a_handout_has_at_most_forty_files(hw, everything):
    assert len(handout_files(everything.assignment(hw), hints="")) <= 40


@pytest.mark.slow
@pytest.mark.parametrize("hw", OPTIONAL)
def test_verify(hw, everything, seqlab):
    chosen = [f"--exercise={name}" for name in OPTIONAL[hw]]
    done = seqlab("verify", hw, "--jobs", 1, *chosen, cwd=everything.root, env={"SEQLAB_SEED": PUBLIC_SEED})
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_log_z_of_an_hmm_is_its_forward(everything, tmp_path):
    """With the reference solutions of both assignments, on a fitted model."""
    solved_handout(everything.assignment("hw2_hmm"), tmp_path)
    solved_handout(everything.assignment("hw4_crf"), tmp_path)
    script = """
import torch, crf, connections, hmm, synthetic, untagged
sentences = synthetic.pos_sentences(50, 0)
model, words = hmm.fit_hmm(sentences, 0.1), [word for word, _ in sentences[0]]
tables = [torch.tensor(table) for table in (model.log_start, model.log_trans, model.log_stop, model.log_emit)]
scores = connections.hmm_to_crf(*tables, torch.tensor([model.word_index[word] for word in words]))
print(crf.log_partition(*scores).item() - hmm.forward(model, words))
print(abs(connections.partition_gradient(*scores)[0].numpy() - untagged.posteriors(model, words)).max())
"""
    assert list(map(float, run(tmp_path, "-c", script).split())) == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.slow
def test_the_attention_picture_shows_what_the_mask_does(everything, tmp_path):
    printed = run(solved_handout(everything.assignment("hw3_emissions"), tmp_path), "draw_attention.py")
    assert re.findall(r"\d+%", printed) == ["0%", "25%"]
    assert len(list(tmp_path.glob("results/*.png"))) == 2


@pytest.mark.parametrize("hw", OPTIONAL)
def test_they_have_nudges(hw):
    nudges = parse_nudges((ROOT / "assignments" / hw / NUDGES).read_text())
    assert [len(nudges[name]) for name in OPTIONAL[hw]] == [3] * len(OPTIONAL[hw])
