"""The hw3 experiment, run as a student runs it, on the reference solutions."""

import os
import re
import runpy
import subprocess
import sys

import pytest
from conftest import ROOT

HANDOUT = ROOT / "assignments" / "hw3_emissions"


@pytest.mark.slow
def test_experiment_learns_a_small_file_and_draws_its_plots(tmp_path):
    sentence = "Ada B-PER\nLovelace I-PER\nleft O\nOslo B-LOC\n"
    data = tmp_path / "own.conll"
    data.write_text("\n".join([sentence] * 98 + [sentence * 40] * 2))  # The last two need two rows each.
    script = tmp_path / "experiment.py"  # Away from the stubs, which would hide the reference.
    script.write_bytes((HANDOUT / "experiment.py").read_bytes())
    path = [ROOT / "solutions" / "hw3_emissions", HANDOUT, ROOT / "assignments" / "common"]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path)), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-B", script, "--data", data, "--epochs", "2", "--seeds", "2"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "strict entity F1" in done.stdout
    assert re.search(r"to TinyBertNER +\S+ \(\S+ to \S+\)", done.stdout)
    means = re.sub(r" \(.*?\)", "", done.stdout)
    rows = [line.rsplit(maxsplit=3) for line in means.splitlines() if line.startswith(("window", "TinyBertNER,"))]
    assert [row[0] for row in rows] == ["window", "window and spelling", "TinyBertNER, greedy"]
    assert all(float(f1) > 90 for _, _, f1, _ in rows)
    assert len(list((tmp_path / "results").glob("*.png"))) == 4


def test_tokenizer_splits_long_sentences_without_losing_a_word():
    pieces = runpy.run_path(str(HANDOUT / "pieces.py"))
    tokenizer = pieces["Tokenizer"](["play"] * 5 + [f"{letter}ing" for letter in "krswz"])
    assert tokenizer.split("playing") == [tokenizer.ids["play"], tokenizer.ids["##ing"]]
    words = ["playing", "[PAD]", "☃", "s" * 500] * 100
    rows = tokenizer.encode(words)
    assert all(len(ids) == len(word_ids) <= 128 and pieces["PAD"] not in ids for ids, word_ids in rows)
    assert {word for _, word_ids in rows for word in word_ids} == {None, *range(len(words))}
