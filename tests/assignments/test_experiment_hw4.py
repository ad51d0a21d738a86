"""The hw4 experiment, run as a student runs it, on the reference solutions."""

import re
import subprocess
import sys

import pytest

from seqlab.core.files import write_tree
from seqlab.release.handout import handout_files


@pytest.mark.slow
def test_learned_transitions_remove_nearly_all_invalid_output(course, tmp_path):
    assignment = course.assignment("hw4_crf")
    write_tree(tmp_path, handout_files(assignment, hints=""))
    command = [sys.executable, "experiment.py", "--seeds", "1"]
    unfinished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert unfinished.stderr.startswith("The experiment needs your")

    (tmp_path / "crf.py").write_text(assignment.reference["crf"])
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    untrained, *_, trained, constrained = map(float, re.findall(r"(?m)^\d+ steps.* (\S+) +\S+$", done.stdout))
    assert untrained > 50 and trained < 1 and constrained == 0
    assert len(list(tmp_path.glob("results/*.png"))) == 2
