"""Draw the READMEs' pictures of spans and trellises anew: make docs"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from seqcheck.core.picture import Grid, Picture, Spans
from seqcheck.views.svg import svg
from seqlab.core.files import write_tree
from seqlab.course.folder import Course
from seqlab.release.handout import handout_files

DOCS = Path(__file__).resolve().parent
ASSIGNMENTS = DOCS.parent / "assignments"


def trellis(words: str, labels: str, emissions: np.ndarray, transitions: np.ndarray, probabilities: bool) -> Grid:
    """Viterbi's trellis for (T, L) emissions and [from, to] transitions, as scores or as probabilities."""
    join = np.multiply if probabilities else np.add
    cells, pointers = [emissions[0]], [[None] * len(transitions)]
    for emission in emissions[1:]:
        candidates = join(cells[-1][:, None], transitions)
        cells.append(join(candidates.max(axis=0), emission))
        pointers.append(candidates.argmax(axis=0).tolist())
    path = [int(cells[-1].argmax())]
    for came_from in reversed(pointers[1:]):
        path.insert(0, came_from[path[0]])
    title = f"The trellis of '{words}', with its back-pointers and its best path"
    by_label = [list(row) for row in zip(*pointers)]
    return Grid(title, labels.split(), words.split(), np.transpose(cells).tolist(), pointers=by_label, path=path)


def pictures() -> dict[str, Picture]:
    sentence = "John Smith works at Google in New York"
    labels = "B-PER I-PER O O B-ORG O B-LOC I-LOC"
    gold = [("PER", 0, 2), ("ORG", 4, 5), ("LOC", 6, 8)]
    short = {"gold": gold, "predicted": [*gold[:2], ("LOC", 6, 7)]}
    fish = np.array([[0.8 * 0.4, 0.2 * 0.6], [0.5, 0.1], [0.4, 0.6]]), np.array([[0.1, 0.6], [0.5, 0.1]])
    emissions = np.array([[2, 0.5, 0], [2, 1.5, 0.5], [0.5, 1, 3], [3, 0, 0.5]])
    transitions = np.array([[1, 0.5, -3], [0, -1, 2], [0.5, -0.5, 1]])
    return {
        "hw1_spans/pictures/spans.svg": Spans("Labels and spans", sentence.split(), {"spans": gold}, labels.split()),
        "hw1_spans/pictures/scores.svg": Spans("A prediction that stops one token early", sentence.split(), short),
        "hw2_hmm/pictures/trellis.svg": trellis("fish dogs fish", "N V", *fish, probabilities=True),
        "hw4_crf/pictures/trellis.svg": trellis("visit New York today", "O B-LOC I-LOC", emissions, transitions, False),
    }


def own_trellis() -> str:
    """What `--show viterbi` draws for a student who has the transitions the wrong way round."""
    assignment = Course.bundled().assignment("hw4_crf")
    work = assignment.reference["crf"].replace("+ transitions)", "+ transitions.T)")
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), handout_files(assignment, hints="") | {"crf.py": work.encode()})
        subprocess.run([sys.executable, "-m", "seqcheck", "--show", "viterbi"], cwd=folder, check=True)
        return re.findall(r"<svg.*?</svg>", Path(folder, "show-viterbi.html").read_text("utf-8"), re.DOTALL)[0]


if __name__ == "__main__":
    (DOCS / "trellis.svg").write_text(own_trellis() + "\n", "utf-8")
    for name, picture in pictures().items():
        (ASSIGNMENTS / name).write_text(svg(picture) + "\n", "utf-8")
