"""The five-minute check: problems to work by hand, and small calls on which students trace their own code."""

from collections.abc import Sequence
from itertools import pairwise, product
from random import Random

from seqlab.integrity.check import Problem, Table, problem, tiny_call

Matrix = list[list[int]]
LABELS = (0, 1)


def scores(rng: Random, length: int = 3) -> tuple[Matrix, Matrix]:
    """The emissions and transitions of a sentence with two labels. No two transitions are equal."""
    moves = rng.sample(range(-3, 5), 4)
    return [rng.sample(range(7), 2) for _ in range(length)], [moves[:2], moves[2:]]


def tables(emissions: Matrix, transitions: Matrix) -> list[Table]:
    tokens = [f"token {t}" for t in range(len(emissions))]
    return [
        Table("emissions", tokens, {f"label {j}": [row[j] for row in emissions] for j in LABELS}),
        Table("transitions", ["to 0", "to 1"], {f"from {i}": transitions[i] for i in LABELS}),
    ]


def terms(emissions: Matrix, transitions: Matrix, path: Sequence[int]) -> list[int]:
    return [emissions[t][j] for t, j in enumerate(path)] + [transitions[i][j] for i, j in pairwise(path)]


def sum_of(numbers: list[int]) -> str:
    return f"{' + '.join(map(str, numbers)).replace('+ -', '- ')} = {sum(numbers)}"


def trellis(emissions: Matrix, transitions: Matrix) -> tuple[Matrix, list[int]] | None:
    """The rows of best scores, and the best path. None if any choice is a tie."""
    rows, pointers = [emissions[0]], []
    for emission in emissions[1:]:
        arrivals = [[rows[-1][i] + transitions[i][j] for i in LABELS] for j in LABELS]
        rows.append([max(arrivals[j]) + emission[j] for j in LABELS])
        pointers.append([options.index(max(options)) for options in arrivals])
        if any(a == b for a, b in [*arrivals, rows[-1]]):
            return None
    path = [rows[-1].index(max(rows[-1]))]
    for came_from in reversed(pointers):
        path.insert(0, came_from[path[0]])
    return rows, path


@problem("viterbi")
def best_path(rng: Random) -> Problem | None:
    emissions, transitions = scores(rng)
    if not (found := trellis(emissions, transitions)):
        return None
    rows, path = found
    shortcuts = [[row.index(max(row)) for row in table] for table in (emissions, rows)]
    if path in shortcuts or len(set(path)) == 1:
        return None  # Neither the best emissions nor the best cells may give the path.
    tokens = [f"token {t}" for t in range(3)]
    return Problem(
        "A trellis",
        "Run Viterbi. A cell holds the best score of a path that ends there, with its emission.",
        [*tables(emissions, transitions), Table("trellis", "012", {f"label {j}": [None] * 3 for j in LABELS})],
        {
            "Give the cells of labels 0 and 1 at token 2.": str(rows[-1])[1:-1],
            "Give the best path.": str(path)[1:-1],
        },
        [
            Table("trellis", tokens, {f"label {j}": [row[j] for row in rows] for j in LABELS}),
            f"The path's emissions and transitions are {sum_of(terms(emissions, transitions, path))}.",
        ],
    )


@problem("crf_score")
def path_scores(rng: Random) -> Problem | None:
    emissions, transitions = scores(rng, 4)
    paths = rng.sample([path for path in product(LABELS, repeat=4) if path[0] != path[-1]], 2)
    parts = [terms(emissions, transitions, path) for path in paths]
    if sum(parts[0]) == sum(parts[1]):
        return None
    return Problem(
        "The score of a path",
        "Score two paths as `crf_score` does.",
        tables(emissions, transitions),
        {f"Give the score of the path {str(path)[1:-1]}.": str(sum(part)) for path, part in zip(paths, parts)},
        [f"({letter}) Four emissions and three transitions: {sum_of(part)}." for letter, part in zip("ab", parts)],
    )


@problem("log_partition")
def partition(rng: Random) -> Problem | None:
    """The tables hold exp(score), so that the sums stay whole."""
    emissions, transitions = ([rng.sample(range(1, 5), 2) for _ in LABELS] for _ in range(2))
    alpha = [sum(emissions[0][i] * transitions[i][j] for i in LABELS) * emissions[1][j] for j in LABELS]
    if transitions[0][1] == transitions[1][0] or alpha[0] == alpha[1]:
        return None
    return Problem(
        "The sum over all paths",
        "These tables hold exp(score) for each score. A path's weight is their product, and Z is the sum of weights.",
        tables(emissions, transitions),
        {
            "Give the total weight of the paths that end in label 0, and in label 1.": str(alpha)[1:-1],
            "What does `log_partition` return for the scores themselves?": f"log {sum(alpha)}",
        },
        [
            f"Label {j}: ({emissions[0][0]} × {transitions[0][j]} + {emissions[0][1]} × {transitions[1][j]}) × "
            f"{emissions[1][j]} = {alpha[j]}."
            for j in LABELS
        ],
    )


def sentence_call(rng: Random, call: str, length: int) -> str | None:
    emissions, transitions = scores(rng, length)
    if not trellis(emissions, transitions):
        return None
    return f"emissions = torch.tensor({emissions}).float()\ntransitions = torch.tensor({transitions}).float()\n{call}"


@tiny_call("viterbi")
def decoding(rng: Random) -> str | None:
    return sentence_call(rng, "viterbi(emissions, transitions)", 2)


@tiny_call("viterbi_trellis")
def filling(rng: Random) -> str | None:
    return sentence_call(rng, "viterbi_trellis(emissions, transitions)", 2)


@tiny_call("crf_score")
def scoring(rng: Random) -> str | None:
    return sentence_call(rng, f"crf_score(emissions, transitions, torch.tensor({rng.sample([0, 1, 1], 3)}))", 3)
