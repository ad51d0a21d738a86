"""The HMM experiment, run as a student runs it."""

import re
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT


def run_experiment(folder, *arguments, solved=True):
    for source in ["assignments/common", "assignments/hw2_hmm", *["solutions/hw2_hmm"] * solved]:
        for module in (ROOT / source).glob("*.py"):
            shutil.copy(module, folder)
    command = [sys.executable, "experiment.py", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def scores(output):
    rows = re.findall(r"(?m)^(most frequent tag|HMM with classes|HMM) +([\d. ]+)$", re.sub(r" \(.*?\)", "", output))
    return {name: [float(cell) for cell in cells.split()] for name, cells in rows}


@pytest.mark.slow
def test_each_tagger_beats_the_last_on_synthetic_data(tmp_path):
    done = run_experiment(tmp_path, "--seeds", "2")
    assert done.returncode == 0, done.stderr
    table = scores(done.stdout)
    for column in (0, 2):  # All words, and unseen words.
        assert table["most frequent tag"][column] < table["HMM"][column] < table["HMM with classes"][column]
    assert re.search(r"adding word classes .* to .* better in every seed", done.stdout)
    plots = {plot.name for plot in (tmp_path / "results").iterdir() if plot.read_bytes().startswith(b"\x89PNG")}
    assert plots == {"learning_curve.png", "transitions.png", "trellis.png"}


def test_a_small_file_of_entities_also_gets_strict_f1_and_invalid_sequences(tmp_path):
    (tmp_path / "own.conll").write_text("Ann\tB-PER\nLee\tI-PER\nleft\tO\n\n" * 3)
    done = run_experiment(tmp_path, "--data", "own.conll", "--out", "plots")
    assert done.returncode == 0, done.stderr
    assert scores(done.stdout)["HMM"] == pytest.approx([100, 100, 0, 100, 0])
    assert "strict entity F1" in done.stdout
    assert (tmp_path / "plots" / "trellis.png").exists()


def test_an_unwritten_exercise_is_named(tmp_path):
    done = run_experiment(tmp_path, solved=False)
    assert done.returncode == 1
    assert "needs your fit_hmm" in done.stderr
    assert "Traceback" not in done.stderr
