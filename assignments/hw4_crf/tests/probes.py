"""Inputs that tell one mistake from another.

Each exercise is tried in stages, ordinary inputs before edge cases, and the outcome is what it gives at the first stage
that it gets wrong. So a mistake in the main idea is recognised whatever the code does with -inf or large scores.
"""

import math

import torch
from crf_examples import INF, backward, gradient, layer, number, tensors

from seqcheck import expect, expect_unchanged, plain

A = (
    [[1.15, 1.3, 2.2], [2.4, 2.1, 5.0], [1.2, 5.3, 6.1], [6.2, 1.0, 4.3]],
    [[1.2, 3.1, 4.3], [4.1, 2.37, 2.0], [2.2, 4.43, 0.1]],
)
B = (
    [[3.2, 1.1, 4.0], [2.34, 1.2, 4.1], [2.0, 5.4, 6.2], [1.3, 6.1, 3.3]],
    [[3.1, 0.2, 5.3], [5.0, 4.2, 1.4], [1.1, 5.2, 0.3]],
)
NEGATIVE = ([[-3.1, -1.2, -2.4], [-1.3, -2.5, -1.7]], [[-2.2, -0.4, -1.6], [-3.3, -2.1, -1.5], [-0.2, -2.7, -3.4]])
HIGH = ([[1001.0, 1000.0], [1000.0, 1002.0], [1000.0, 1001.0]], [[0.0, 1.0], [2.0, 0.0]])
LOW = ([[-1001.0, -1000.0], [-1000.0, -1002.0], [-1000.0, -1001.0]], HIGH[1])
STRONG = ([[1.0, 0.0], [0.0, 2.0], [0.0, 1.0]], [[0.0, 1000.0], [2000.0, 0.0]])
RAISED = (STRONG[0], [[2000.0, 2001.0], [2002.0, 2000.0]])
UNREACHABLE = ([[1.0, 2.0], [0.0, 3.0], [1.0, 0.0]], [[0.5, -INF], [2.0, -INF]])
IMPOSSIBLE = ([[1.0, 2.0], [0.0, 3.0], [1.0, 0.0]], [[-INF, -INF], [-INF, -INF]])
THIRDS = ([[0.0, 1 / 3], [0.0, 1 / 3]], [[0.0, 0.0], [0.0, 0.0]])
BEHIND = (  # Of 24 labels, label 0 is last at the middle token, and yet on the best path.
    [[0.0] + [2.0] * 23, [1.0] + [2.0] * 23, [2.0] * 24],
    [[0.0, 5.0] + [0.0] * 22] + [[0.0] * 24] * 23,
)


def succeeds(check, *args):
    try:
        check(*args)
    except AssertionError:
        return False
    return True


def stages(*pairs):
    """One probe, made of (probe, right outcome) pairs."""

    def first_wrong(student):
        for stage, (probe, right) in enumerate(pairs):
            outcome = probe(student)
            if not succeeds(expect, outcome, right, "", 1e-4, 1e-3):
                return [stage, outcome]
        return None

    return [first_wrong]


def given(sentence, grad=False):
    """A sentence as arguments. A third item is a path."""
    return [*tensors(*sentence[:2], grad=grad), *map(torch.tensor, sentence[2:])]


def results(name, *sentences):
    return lambda student: [number(getattr(student, name)(*given(sentence))) for sentence in sentences]


def kind(value):
    """All that matters about a result which has left the range of floats, or should have."""
    if isinstance(value, list):
        return next((found for found in map(kind, value) if found != "finite"), "finite")
    return "finite" if math.isfinite(value) else str(value)


def kind_of(name, sentence):
    return lambda student: kind(results(name, sentence)(student))


def stays_finite(name, *sentences):
    return lambda student: kind(results(name, *sentences)(student)) == "finite", True


def is_near(name, sentence, right):
    return lambda student: succeeds(expect, results(name, sentence)(student), [right], "", 0, 0.02), True


def best_score_is(sentence, right):
    return lambda student: succeeds(expect, number(student.viterbi(*given(sentence))[1]), right), True


def keeps_arguments(name, sentence):
    return lambda student: succeeds(expect_unchanged, getattr(student, name), *given(sentence)), True


def has_gradients(name, sentence):
    def probe(student):
        arguments = given(sentence, grad=True)
        reached = succeeds(backward, getattr(student, name)(*arguments))
        return reached and all(gradient(leaf).any() for leaf in arguments[:2])

    return probe, True


def step(*sentences):
    return lambda student: [student.viterbi_step(*tensors(rows[0], moves, rows[1])) for rows, moves in sentences]


def allowed(*labels):
    """The constraints as text: `.` for 0, `x` for -inf, `-` for another negative score and `+` for the rest."""

    def text(row):
        return "".join("." if score == 0 else "x" if score == -INF else "-" if score < 0 else "+" for score in row)

    def probe(student):
        start, transitions = plain(student.bio_constraints(list(labels)))
        return [text(start), " ".join(map(text, transitions))]

    return probe


BATCH = [A[0], B[0], A[0][::-1]]
TAGS = [[0, 1, 2, 1], [2, 2, 0, 1], [1, 0, 1, 2]]


def padded(lengths, emission=None, tag=None):
    """Emissions, tags and a mask. The padding holds what BATCH and TAGS have there, unless told otherwise."""
    emissions, tags, mask = torch.tensor(BATCH), torch.tensor(TAGS), torch.arange(4) < torch.tensor(lengths)[:, None]
    if emission is not None:
        emissions[~mask] = emission
    if tag is not None:
        tags[~mask] = tag
    return emissions, tags, mask


def batch_loss(lengths, **padding):
    return lambda student: number(layer(student, A[1])(*padded(lengths, **padding)))


def batch_paths(lengths, *constraints):
    def probe(student):
        emissions, _, mask = padded(lengths)
        return layer(student, A[1]).decode(emissions, mask, tuple(tensors(*constraints)) or None)

    return probe


def runs(probe):
    def attempt(student):
        try:
            probe(student)
        except (IndexError, TypeError, AttributeError, ValueError, RuntimeError) as error:
            if isinstance(error, NotImplementedError):
                raise
            return False
        return True

    return attempt, True


def layer_learns(student):
    crf = layer(student, A[1])
    return succeeds(backward, crf(*padded([4, 4, 4]))) and bool(gradient(crf.transitions).any())


def constraints_stay(student):
    crf = layer(student, A[1])
    emissions, _, mask = padded([4, 4, 4])
    crf.decode(emissions, mask, tuple(tensors(*BANS)))
    return not succeeds(expect, crf.transitions, A[1])


BANS = ([-INF, 0, 0], [[0, 0, 0], [0, 0, 0], [0, -INF, 0]])
PATHS = ((*A, [1, 2, 0, 1]), (*B, [2, 1, 1, 0]))
LOSS = "negative_log_likelihood"

PROBES = {
    "crf_score": stages(
        (results("crf_score", *PATHS), [15.8, 26.3]),
        keeps_arguments("crf_score", PATHS[0]),
        has_gradients("crf_score", PATHS[0]),
        is_near("crf_score", (*RAISED, [0, 1, 0]), 4006.0),
    ),
    "viterbi_step": stages(
        (step(A, B), [[[7.8, 8.73, 10.45], [1, 2, 0]], [[8.64, 10.4, 12.6], [0, 2, 0]]]),
        (step(NEGATIVE), [[[-3.9, -5.8, -4.4], [2, 1, 1]]]),
    ),
    "viterbi_trellis": stages(
        (
            results("viterbi_trellis", A),
            [[[1.15, 1.3, 2.2], [7.8, 8.73, 10.45], [14.03, 20.18, 18.2], [30.48, 23.63, 26.48]]],
        ),
        (results("viterbi_trellis", NEGATIVE), [[[-3.1, -1.2, -2.4], [-3.9, -5.8, -4.4]]]),
        keeps_arguments("viterbi_trellis", A),
    ),
    "viterbi": stages(
        (results("viterbi", A, B), [[[0, 2, 1, 0], 30.48], [[0, 2, 1, 1], 33.5]]),
        (lambda student: number(student.viterbi(*given(NEGATIVE))[1]), -3.9),
        stays_finite("viterbi", HIGH, LOW),
        (lambda student: kind(number(student.viterbi(*given(IMPOSSIBLE))[1])), "-inf"),
        keeps_arguments("viterbi", A),
        best_score_is(THIRDS, 2 / 3),
        best_score_is(BEHIND, 10.0),
    ),
    "log_partition": stages(
        (results("log_partition", A, B), [30.7265, 33.8472]),
        stays_finite("log_partition", HIGH, LOW, STRONG),
        (kind_of("log_partition", UNREACHABLE), "finite"),
        (kind_of("log_partition", IMPOSSIBLE), "-inf"),
        keeps_arguments("log_partition", A),
        has_gradients("log_partition", A),
        is_near("log_partition", RAISED, 4006.5671),
    ),
    LOSS: stages(
        (results(LOSS, *PATHS), [14.9265, 7.5472]),
        stays_finite(LOSS, (*HIGH, [0, 1, 1]), (*STRONG, [0, 0, 0])),
        has_gradients(LOSS, PATHS[0]),
        is_near(LOSS, (*RAISED, [0, 0, 0]), 5.5671),
    ),
    "marginals": stages(
        (
            results("marginals", A),
            [[[0.8043, 0.1266, 0.0691], [0.0455, 0.0263, 0.9282], [0.0009, 0.9654, 0.0337], [0.9789, 0.0025, 0.0186]]],
        ),
        stays_finite("marginals", HIGH, LOW, STRONG),
        (kind_of("marginals", UNREACHABLE), "finite"),
    ),
    "bio_constraints": stages(
        (allowed("O", "B-PER", "I-PER", "B-LOC", "I-LOC"), ["..x.x", "..x.x ....x ....x ..x.. ..x.."]),
        (allowed("O", "B-LOC", "B-PER", "I-LOC", "I-PER"), ["...xx", "...xx ....x ...x. ....x ...x."]),
        (
            allowed("O", "B-new-car", "I-new-car", "B-new-art", "I-new-art", "B-old-car", "I-old-car"),
            ["..x.x.x", "..x.x.x ....x.x ....x.x ..x...x ..x...x ..x.x.. ..x.x.."],
        ),
    ),
    "CRF": stages(
        (batch_loss([4, 4, 4]), 11.4181),
        (batch_loss([4, 3, 2]), 10.2098),
        (batch_loss([2, 4, 3]), 8.7045),
        runs(batch_loss([4, 3, 2], tag=-100)),
        (lambda student: kind(batch_loss([4, 3, 2], emission=-INF)(student)), "finite"),
        runs(lambda student: layer(student, A[1])(*padded([4, 4, 4])[:2])),
        (layer_learns, True),
        (batch_paths([4, 4, 4]), [[0, 2, 1, 0], [0, 2, 1, 1], [0, 2, 1, 0]]),
        (
            lambda student: [batch_paths(lengths)(student) for lengths in ([4, 3, 2], [1, 2, 4], [3, 4, 1])],
            [[[0, 2, 1, 0], [0, 2, 1], [0, 2]], [[2], [0, 2], [0, 2, 1, 0]], [[0, 2, 1], [0, 2, 1, 1], [0]]],
        ),
        (batch_paths([4, 4, 4], *BANS), [[1, 0, 2, 0], [2, 0, 1, 1], [1, 1, 0, 2]]),
        (constraints_stay, False),
        (lambda student: succeeds(expect, student.CRF(3).transitions, [[0.0] * 3] * 3), True),
    ),
}
