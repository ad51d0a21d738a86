"""Tables that right solutions fill on one small input, hints for results that match no known mistake, and pictures."""

import math
from itertools import pairwise

import numpy as np
import torch

from seqcheck import Drawing, Route, Tables, Trellis, heat_map, hint, scenario

EMISSIONS = np.array([[1.27, 0.53, -0.32], [0.64, 1.81, 0.94], [-0.46, 0.78, 1.66], [1.35, 0.19, 0.71]])
TRANSITIONS = np.array([[0.21, -1.13, 0.87], [1.42, 0.36, -0.58], [-0.74, 1.09, 0.15]])

# From the left, a cell includes its own token's emission. From the right, it holds only what comes after that token.
BEST_FROM_LEFT = np.array([[1.27, 0.53, -0.32], [2.59, 2.7, 3.08], [3.66, 4.95, 5.12], [7.72, 6.4, 5.98]])
BEST_FROM_RIGHT = np.array([[6.45, 6.08, 6.81], [3.81, 3.91, 4.64], [1.58, 2.77, 1.28], [0, 0, 0]])
SUMS_FROM_LEFT = np.array(
    [[1.27, 0.53, -0.32], [3.10539, 3.55836, 3.27159], [4.76221, 5.69199, 6.3], [8.7468, 7.83131, 7.69285]]
)
SUMS_FROM_RIGHT = np.array(
    [[7.34455, 7.66246, 7.85716], [4.77897, 4.68192, 5.15246], [2.30303, 2.93549, 2.05415], [0, 0, 0]]
)
MARGINALS = [
    [0.50096, 0.32847, 0.17057],
    [0.24137, 0.34456, 0.41407],
    [0.1064, 0.50748, 0.38612],
    [0.57179, 0.2289, 0.1993],
]
TRANSPOSED = "The transitions are read as [to, from]. The first index is the label that comes first."
log_sum_exp = np.logaddexp.reduce


def sentence():
    return torch.tensor(EMISSIONS).float(), torch.tensor(TRANSITIONS).float()


def terms(*columns):
    """A line for each label: its term from each column, and their sum."""
    return [
        f"  from {label}  {' + '.join(f'{term:5.2f}' for term in row)} = {sum(row):.2f}"
        for label, row in enumerate(zip(*columns))
    ]


def from_the_left(table, merge, verb):
    """The routes in this direction. The usual one has the arithmetic of a cell, and what common slips give there."""

    def working(t, j):
        heading = f"A cell of token {t - 1}, plus the transition to label {j}:"
        merged = f"  {verb} of these: {table[t, j] - EMISSIONS[t, j]:.4g}"
        emitted = f"  with emissions[{t}, {j}] ({EMISSIONS[t, j]}): {table[t, j]:.4g}"
        return "\n".join([heading, *terms(table[t - 1], TRANSITIONS[:, j]), merged, emitted])

    def slips(t, j):
        ways, own = table[t - 1] + TRANSITIONS[:, j], EMISSIONS[t, j]
        is_overwritten = np.arange(len(ways)) < j
        return {
            TRANSPOSED: merge(table[t - 1] + TRANSITIONS[j]) + own,
            "The paths are merged along the wrong axis. A cell merges over the label before, not the label after.": (
                merge(table[t - 1, j] + TRANSITIONS[j]) + own
            ),
            "The row before is broadcast along the wrong axis. It belongs to the label that a transition leaves.": (
                merge(table[t - 1, j] + TRANSITIONS[:, j]) + own
            ),
            "A cell lacks the emission of its own token.": merge(ways),
            "A cell counts its token's emission twice.": merge(ways) + 2 * own,
            "A step adds the emission of the token before, which the row already holds. Check where the loop starts.": (
                merge(ways) + EMISSIONS[t - 1, j]
            ),
            "The emission is taken for the label before, and not for the cell's own.": merge(ways + EMISSIONS[t]),
            "A cell leaves out the transition.": merge(table[t - 1]) + own,
            "The scores of the paths that meet in a cell are simply added.": ways.sum() + own,
            "A cell keeps only the best path, where all paths should count.": ways.max() + own,
            "A cell adds up all paths, where only the best should count.": log_sum_exp(ways) + own,
            "The new row overwrites the old one while that is still being read.": (
                merge(np.where(is_overwritten, table[t], table[t - 1]) + TRANSITIONS[:, j]) + own
            ),
            "The paths into one label are still there when the next label's are merged. Each cell starts afresh.": (
                merge(np.ravel(table[t - 1, :, None] + TRANSITIONS[:, : j + 1])) + own
            ),
        }

    name = "trellis" if merge is np.max else "forward table"
    return [Route(name, table, working=working, slips=slips), Route(name, table - EMISSIONS)]


def from_the_right(table):
    """Only its numbers, since working out this recursion is the student's task."""
    return [Route("backward table", table, True), Route("backward table", table + EMISSIONS, True)]


def on_the_sentence(call, result, tables, then):
    scores = [*EMISSIONS.flat, *TRANSITIONS.flat]
    given = [*scores, *map(math.exp, scores), *(-score for score in scores)]
    about = f"With emissions\n  {EMISSIONS.tolist()[:2]}"[:-1] + f",\n   {str(EMISSIONS.tolist()[2:])[1:]}"
    about += f"\nand transitions\n  {TRANSITIONS.tolist()}"
    tokens = [f"token {t}" for t in range(len(EMISSIONS))]
    return Tables(scenario(call), result, about, tokens, ["0", "1", "2"], given, tables, then)


def also_as(name, change, routes):
    return routes + [route.changed(name, change) for route in routes]


BEST_FORWARD = from_the_left(BEST_FROM_LEFT, np.max, "the best")
BEST_BACKWARD = from_the_right(BEST_FROM_RIGHT)
SUMS_FORWARD = from_the_left(SUMS_FROM_LEFT, log_sum_exp, "logsumexp")
SUMS_BACKWARD = from_the_right(SUMS_FROM_RIGHT)

CHECKPOINTS = {
    "viterbi_trellis": on_the_sentence(
        lambda viterbi_trellis: viterbi_trellis(*sentence()),
        BEST_FROM_LEFT.tolist(),
        [BEST_FORWARD],
        "Look at how the rows are gathered and returned.",
    ),
    "viterbi": on_the_sentence(
        lambda viterbi: viterbi(*sentence()),
        [[0, 2, 1, 0], 7.72],
        [also_as("table of costs", lambda score: -score, BEST_FORWARD + BEST_BACKWARD)],
        "Look at the last row, at the pointers that you keep, and at how you follow them back.",
    ),
    "log_partition": on_the_sentence(
        lambda log_partition: log_partition(*sentence()),
        9.30577,
        [also_as("table of exp(score)", math.exp, SUMS_FORWARD + SUMS_BACKWARD)],
        "Look at the last step, which merges the last row into one number.",
    ),
    "marginals": on_the_sentence(
        lambda marginals: marginals(*sentence()),
        MARGINALS,
        [SUMS_FORWARD, SUMS_BACKWARD],
        "Look at how the two tables are combined and normalised, and that a token's emission counts once.",
    ),
}


def scores_of(seen):
    return np.concatenate([np.ravel(argument) for argument in seen.args])


def score_is_right(seen):
    return math.isclose(seen.actual[1], seen.expected[1], rel_tol=1e-4)


def earlier_paths(seen):
    """The cases of decoding that come before this one."""
    return [
        other for other in seen.all if other.case.stage < seen.case.stage and other.case.scenario.__name__ == "paths"
    ]


def is_unconstrained_decoding(seen):
    return seen.title.startswith("paths") and "constraints" not in seen.case.scenario.__code__.co_freevars


def score_of_own_path(seen):
    (emissions, transitions), path = seen.args, seen.actual[0]
    return sum(row[j] for row, j in zip(emissions, path)) + sum(transitions[i][j] for i, j in pairwise(path))


GRADIENT = hint(
    "It passes the earlier cases of values, and its gradients are wrong. Every score that the result depends "
    "on must reach it through tensor operations that autograd can follow.",
    case="gradients",
)
OUT_OF_RANGE = hint(
    "It passes the earlier cases with small scores, and gives an infinity or NaN where scores are far from 0. "
    "The right result is finite, though `exp` of a path's score does not fit in a float.",
    lambda seen: seen.actual == "out of range",
)
IMPOSSIBLE = hint(
    "It goes wrong where a score is -inf. A path with such a step scores exactly -inf and has probability 0, "
    "and the other paths count as usual.",
    lambda seen: seen.case.stage > 0 and np.isinf(scores_of(seen)).any(),
    raising=True,
)
LOW = hint(
    "It goes wrong where the scores are below 0. The best is the highest of the candidates, however low they all are.",
    lambda seen: seen.case.stage > 0 and np.max(seen.args[0]) < 0,
)
ONE_TOKEN = hint(
    "It passes the earlier cases of longer sentences, and goes wrong on one token. There a path's score is "
    "one emission, with no transition.",
    lambda seen: seen.case.stage == 1 and len(seen.args[0]) == 1 and not isinstance(seen.expected, str),
    raising=True,
)
TYPE = hint(
    "It passes the earlier cases of values, but its result does not have the type or the shape that the "
    "docstring promises.",
    case="_types?|_shape",
)
EDGES = [GRADIENT, OUT_OF_RANGE, IMPOSSIBLE, ONE_TOKEN, TYPE]
ONLY_TRANSITIONS = hint(
    "It passes the case of one token, and goes wrong on a longer sentence. Each token adds the emission of "
    "its own label, and each later token also the transition from the label before to its own.",
    lambda seen: any(len(other.args[0]) == 1 and not other.is_wrong for other in seen.all if other.args),
)
FROM_THE_START = hint(
    "Even a sentence of one token goes wrong. There a path's score is one emission, counted once, with no transition.",
    lambda seen: (
        seen.case.stage == 0
        and any(
            other.is_wrong and other.outcome.shown not in ("inf", "-inf", "nan")
            for other in seen.all
            if other.case.stage == 1
        )
    ),
)

HINTS = {
    "crf_score": [*EDGES, ONLY_TRANSITIONS, FROM_THE_START],
    "viterbi_step": [
        TYPE,
        LOW,
        hint(
            "The scores are right and the pointers are not. A pointer is the label before, from the very maximum that "
            "gave the score.",
            lambda seen: np.allclose(seen.actual[0], seen.expected[0]),
        ),
        hint(
            "The pointers are right and the scores are not. A label's new score is the best sum of a previous score "
            "and the transition from there, plus the label's own emission, once.",
            lambda seen: seen.actual[1] == seen.expected[1],
        ),
        hint(
            "The scores and the pointers are both wrong. For each new label, the best is taken over the labels "
            "before, each with its `previous` score and its transition to the new label.",
            lambda seen: np.shape(seen.actual) == np.shape(seen.expected),
        ),
    ],
    "viterbi_trellis": [*EDGES, LOW],
    "viterbi": [
        *EDGES,
        LOW,
        hint(
            "The score is wrong on a sentence with 24 labels, whose best path is far behind for a while. Any label at "
            "any token may lie on the best path.",
            case="far_behind",
        ),
        hint(
            "The path does not have exactly one label for each token.",
            lambda seen: abs(len(seen.actual[0]) - len(seen.expected[0])) == 1,
        ),
        hint(
            "The score is right, and the path is the best one backwards.",
            lambda seen: score_is_right(seen) and seen.actual[0] == seen.expected[0][::-1],
        ),
        hint(
            "The score is that of the best path, but the path that you return is not that path. It must hold the "
            "labels that earn this score, from the first token to the last.",
            score_is_right,
        ),
        hint(
            "The path earns the score that you give, but another earns more. The best path is the best over the whole "
            "sentence, so a later token can decide an earlier label.",
            lambda seen: math.isclose(score_of_own_path(seen), seen.actual[1], rel_tol=1e-4),
        ),
        FROM_THE_START,
    ],
    "log_partition": [*EDGES, FROM_THE_START],
    "negative_log_likelihood": EDGES,
    "marginals": [
        *EDGES,
        hint(
            "A row does not sum to 1. An entry is the share of Z that belongs to the paths with that label at that "
            "token, and every path has exactly one label there.",
            lambda seen: (
                np.shape(seen.actual) == np.shape(seen.expected)
                and not np.allclose(np.sum(seen.actual, 1), 1, atol=1e-3)
            ),
        ),
    ],
    "bio_constraints": [
        TYPE,
        hint(
            "An entry is negative but finite. An allowed step scores exactly 0, and a forbidden one -inf, which no "
            "emission can outweigh.",
            lambda seen: "-" in "".join(seen.actual),
        ),
        hint(
            "The transitions are right and the start is not. Exactly the I- labels cannot come first.",
            lambda seen: seen.actual[1:] == seen.expected[1:],
        ),
        hint(
            "It goes wrong on types with a hyphen of their own. The type is all that follows the prefix.",
            lambda seen: any(label.count("-") > 1 for label in seen.args[0]),
        ),
        hint(
            "It passes the first lists of labels, and goes wrong on this one. In any list, in any order, an I- label "
            "may follow exactly the B- and the I- label of its own whole type.",
            lambda seen: seen.case.stage > 0,
        ),
        hint(
            "A step into O or a B- label does not score 0. Such a step is always allowed, and the label that a step "
            "goes to is the second index.",
            lambda seen: any(
                sign != "." and label[0] != "I" for row in seen.actual for sign, label in zip(row, seen.args[0])
            ),
        ),
        hint(
            "A step into an I- label has the wrong score. It is 0 from the B- and the I- label of the same type, and "
            "-inf from any other.",
            lambda seen: list(map(len, seen.actual)) == list(map(len, seen.expected)) and "x" in "".join(seen.actual),
        ),
    ],
    "CRF": [
        GRADIENT,
        TYPE,
        OUT_OF_RANGE,
        hint(
            "The loss passes the case of one sentence, and is wrong for two. It is the mean of the sentences' own "
            "losses.",
            case="^loss .*no padding",
        ),
        hint(
            "The loss passes the earlier cases without padding, and is wrong with it. A padded token must add no "
            "emission and no transition, neither to the gold path's score nor to log Z.",
            case="^loss ",
        ),
        hint(
            "It goes wrong where the tag at padding is -100. That is no label's id, and a tag at padding must have no "
            "effect.",
            case="ignored_tags",
            raising=True,
        ),
        hint(
            "The loss is not finite where the emissions at padding are -inf. They must have no effect, whatever their "
            "values.",
            case="infinite_pad",
        ),
        hint("It goes wrong when no mask is given. Every token is then real.", case="without_mask", raising=True),
        hint("It changes the caller's emissions or tags. Both methods must leave them as they were.", case="keeps_arg"),
        hint(
            "After decoding with constraints, the layer's transitions have changed. Constraints hold for one call "
            "only.",
            case="one_call",
        ),
        hint(
            "The loss of one unpadded sentence is wrong. It is log Z minus the gold path's score, under the parameter "
            "`transitions`, which is indexed [from, to].",
            lambda seen: math.isfinite(seen.actual),
            case="loss_of_one",
        ),
        hint(
            "Decoding passes the case without padding, and goes wrong with it. Each path is the best one over its "
            "sentence's real tokens alone, with one label for each.",
            lambda seen: len(set(map(len, seen.expected))) > 1,
            case="^paths ",
        ),
        hint(
            "It passes the earlier cases of the loss, and the paths are wrong with no padding. Each is the best path "
            "of its own sentence under the layer's transitions, as a list of label ids.",
            lambda seen: not earlier_paths(seen),
            case="^paths ",
        ),
        hint(
            "On the small inputs, decoding goes wrong only with constraints. Their start counts for a path's first "
            "label only, and their table for every step, on top of the learned transitions.",
            lambda seen: not any(other.is_wrong for other in seen.all if is_unconstrained_decoding(other)),
            case="^paths ",
        ),
    ],
}


LESSON = (  # "Alice Smith left"
    [[0.1, 3.0, 0.5, 0.2], [0.2, 0.3, 3.5, 0.1], [3.2, 0.1, 0.2, 0.3]],
    [[1.0, 0.5, -1.0, 0.5], [0.5, 0.5, 1.5, -2.0], [0.5, 0.5, 0.5, -2.0], [0.5, 0.5, -2.0, 0.5]],
)
LESSON_TRELLIS = [[0.1, 3.0, 0.5, 0.2], [3.7, 3.8, 8.0, 1.1], [11.7, 8.6, 8.7, 6.3]]
BIO = ["O", "B-LOC", "I-LOC"]


def in_the_lesson(call, result):
    scores = [score for table in LESSON for row in table for score in row]
    routes = also_as("table of costs", lambda score: -score, [Route("trellis", LESSON_TRELLIS)])
    about = "This is the README's first sentence, whose best path scores 11.70."
    words, labels = ["Alice", "Smith", "left"], ["O", "B-PER", "I-PER", "B-ORG"]
    return Tables(scenario(call), result, about, words, labels, [*scores, *(-score for score in scores)], [routes])


def returned_table(call, right, title):
    """Draws a (T, L) result on the sentence of the checkpoints, with its tokens from left to right."""

    def draw(args, right, own):
        tokens = [f"token {t}" for t in range(len(EMISSIONS))]
        return [heat_map(title, ["0", "1", "2"], tokens, list(zip(*right)), list(zip(*own)))]

    return [Drawing(scenario(call), right.tolist(), draw)]


def allowed_steps(args, right, own):
    (start, steps), (own_start, own_steps) = right, own
    rows, columns = ["start", *(f"from {label}" for label in BIO)], [f"to {label}" for label in BIO]
    return [heat_map("Your constraints", rows, columns, [start, *steps], [own_start, *own_steps])]


def transitions_after_training(CRF):
    crf, tags = CRF(3), torch.tensor([[0, 1, 2, 0], [1, 2, 2, 0], [0, 0, 1, 0]])
    with torch.enable_grad():
        for _ in range(10):
            (gradient,) = torch.autograd.grad(crf(torch.zeros(3, 4, 3), tags), crf.transitions)
            crf.transitions.data -= 0.5 * gradient
    return crf.transitions.detach()


def learned_steps(args, right, own):
    title = "Your layer's transitions, after ten steps of training on three valid BIO sequences"
    return [heat_map(title, [f"from {label}" for label in BIO], [f"to {label}" for label in BIO], right, own)]


PICTURES = {
    "viterbi_trellis": [
        Trellis(in_the_lesson(lambda viterbi_trellis: viterbi_trellis(*map(torch.tensor, LESSON)), LESSON_TRELLIS)),
        Trellis(CHECKPOINTS["viterbi_trellis"]),
    ],
    "viterbi": [
        Trellis(
            in_the_lesson(lambda viterbi: viterbi(*map(torch.tensor, LESSON)), [[1, 2, 0], 11.7]),
            path=lambda result: result[0],
            pointers=[[1, 1, 1, 1], [2, 2, 2, 2]],
        ),
        Trellis(CHECKPOINTS["viterbi"], path=lambda result: result[0], pointers=[[1, 1, 0], [1, 2, 0], [1, 2, 2]]),
    ],
    "log_partition": [Trellis(CHECKPOINTS["log_partition"])],
    "forward_table": returned_table(lambda forward_table: forward_table(*sentence()), SUMS_FROM_LEFT, "Your table"),
    "backward_table": returned_table(lambda backward_table: backward_table(*sentence()), SUMS_FROM_RIGHT, "Your table"),
    "marginals": [Trellis(CHECKPOINTS["marginals"], result="Your marginals")],
    "bio_constraints": [
        Drawing(
            scenario(lambda bio_constraints: bio_constraints(list(BIO))),
            [[0, 0, "-inf"], [[0, 0, "-inf"], [0, 0, 0], [0, 0, 0]]],
            allowed_steps,
        )
    ],
    "CRF": [
        Drawing(
            scenario(transitions_after_training),
            [[0.05147, 0.6762, -1.0039], [0.21818, -0.91332, 0.947], [0.87318, -0.96262, 0.11381]],
            learned_steps,
        )
    ],
}
