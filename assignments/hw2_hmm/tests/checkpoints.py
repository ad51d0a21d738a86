"""Tables that right solutions fill on one small input, hints for results that match no known mistake, and pictures."""

import math

import numpy as np
from hmm_model import HMM, UNK, log_sum_exp

from seqcheck import Drawing, Route, Tables, Trellis, heat_map, hint, scenario

TAGS, WORDS = ["A", "N", "V"], ["old", "man", "rows", "boats"]
START = np.log([0.47, 0.31, 0.22])
MOVES = np.log([[0.13, 0.52, 0.19], [0.07, 0.24, 0.41], [0.36, 0.43, 0.09]])
STOP = np.log([0.16, 0.28, 0.12])
EMIT = np.log([[0.06, 0.17, 0.53, 0.21, 0.03], [0.38, 0.29, 0.11, 0.18, 0.04], [0.14, 0.46, 0.08, 0.27, 0.05]])
EMITTED = EMIT[:, [2, 1, 3, 0]].T  # A row for each of WORDS.

# From the left, a cell includes its own word's emission. From the right, it holds only what comes after that word.
SUMS_FROM_LEFT = np.array(
    [[-1.3899, -3.37846, -4.03986], [-4.96356, -3.16694, -3.54283], [-5.81004, -5.35733, -5.16281],
     [-8.69843, -6.23599, -7.7695]]
)  # fmt: skip
SUMS_FROM_RIGHT = np.array(
    [[-6.17378, -6.11637, -6.33068], [-4.91559, -4.83798, -4.78998], [-2.81728, -3.40834, -2.98143],
     [-1.83258, -1.27297, -2.12026]]
)  # fmt: skip
BEST_FROM_LEFT = np.array(
    [[-1.3899, -3.37846, -4.03986], [-5.20208, -3.2817, -3.82716], [-6.40946, -6.38593, -5.48263],
     [-9.3177, -7.29419, -9.24364]]
)  # fmt: skip
BEST_FROM_RIGHT = np.array(
    [[-7.17725, -7.1449, -7.3673], [-6.03639, -5.28545, -5.47678], [-2.89448, -3.66767, -3.08452],
     [-1.83258, -1.27297, -2.12026]]
)  # fmt: skip


def model():
    return HMM(list(TAGS), [*sorted(WORDS), UNK], START.copy(), MOVES.copy(), STOP.copy(), EMIT.copy())


def usual_route(table, merge, verb):
    """From the left, with the arithmetic of a cell and the values that common slips give there."""

    def working(t, k):
        ways = [f"  from {tag}  {table[t - 1, j]:.3f} + ({MOVES[j, k]:.3f}) = {table[t - 1, j] + MOVES[j, k]:.3f}"
                for j, tag in enumerate(TAGS)]  # fmt: skip
        merged = f"  {verb} of these: {table[t, k] - EMITTED[t, k]:.3f}"
        emitted = f'  with {TAGS[k]} emitting "{WORDS[t]}" ({EMITTED[t, k]:.3f}): {table[t, k]:.3f}'
        return "\n".join([f'A cell of "{WORDS[t - 1]}", plus the transition to {TAGS[k]}:', *ways, merged, emitted])

    def slips(t, k):
        ways, own = table[t - 1] + MOVES[:, k], EMITTED[t, k]
        return {
            "The transitions are read as [to, from]. The first index is the tag before.": (
                merge(table[t - 1] + MOVES[k]) + own
            ),
            "The paths are merged along the wrong axis. A cell merges over the tag before, not the tag after.": (
                merge(table[t - 1, k] + MOVES[k]) + own
            ),
            "A cell lacks the emission of its own word.": merge(ways),
            "A cell counts its word's emission twice.": merge(ways) + 2 * own,
            "A cell takes the emission of the word before its own.": merge(ways) + EMITTED[t - 1, k],
            "The emission is looked up by the word's place in the sentence, and not by its place in the vocabulary.": (
                merge(ways) + EMIT[k, t]
            ),
            "The emission is taken for the tag before, and not for the cell's own tag.": merge(ways + EMITTED[t]),
            "A cell leaves out the transition.": merge(table[t - 1]) + own,
            "The logs of the paths that meet in a cell are added, which multiplies their probabilities.": (
                ways.sum() + own
            ),
            "A cell keeps only the best path, where all paths should count.": ways.max() + own,
            "A cell adds up all paths, where only the best should count.": log_sum_exp(ways) + own,
            "The paths into one tag are still there when the next tag's are merged. Each cell starts afresh.": (
                merge(table[t - 1, :, None] + MOVES[:, : k + 1]) + own
            ),
        }

    return Route("trellis", table, working=working, slips=slips)


def every_route(usual, from_right):
    """Either direction, with a word's emission in its own row or the next, as logs, costs or probabilities."""
    with_stop, with_start = usual.rows.copy(), from_right + EMITTED
    with_stop[-1] += STOP
    with_start[0] += START
    in_logs = [
        usual,
        Route("trellis with the stop", with_stop),
        Route("trellis without emissions", usual.rows - EMITTED),
        Route("backward trellis", from_right, backward=True),
        Route("backward trellis", from_right + EMITTED, backward=True),
        Route("backward trellis", with_start, backward=True),
    ]
    as_costs = [route.changed("trellis of costs", lambda log: -log) for route in in_logs]
    return in_logs + as_costs + [route.changed("probabilities", math.exp) for route in in_logs]


def on_the_sentence(call, result, routes, then):
    logs = [*START, *MOVES.flat, *STOP, *EMIT.flat]
    about = f'On "{" ".join(WORDS)}", with a small model of the tags A, N and V:'
    given = [*logs, *map(math.exp, logs), *(-log for log in logs)]
    return Tables(scenario(call), result, about, WORDS, TAGS, given, [routes], then)


SUMS, BEST = usual_route(SUMS_FROM_LEFT, log_sum_exp, "log_sum_exp"), usual_route(BEST_FROM_LEFT, np.max, "the best")
TOTAL = "Look at the last step, which adds the stop and merges the last row."

CHECKPOINTS = {
    "value_recursion": on_the_sentence(
        lambda value_recursion: value_recursion(model(), list(WORDS), log_sum_exp),
        [SUMS_FROM_LEFT.tolist(), -7.37689],
        [SUMS],
        f"{TOTAL} It must leave the trellis as it is.",
    ),
    "forward": on_the_sentence(
        lambda forward: forward(model(), list(WORDS)), -7.37689, every_route(SUMS, SUMS_FROM_RIGHT), TOTAL
    ),
    "viterbi": on_the_sentence(
        lambda viterbi: viterbi(model(), list(WORDS)),
        [["A", "N", "V", "N"], -8.567153],
        every_route(BEST, BEST_FROM_RIGHT),
        "Look at the stop, at the pointers that you keep, and at how you follow them back.",
    ),
}


def score_in(result):
    return result[-1] if isinstance(result, list) and np.ndim(result[-1]) == 0 else result


UNSEEN = hint(
    'It goes wrong on a sentence with a word that is not in the vocabulary. Such a word counts as "<unk>", '
    "and case matters.",
    case="unseen",
    raising=True,
)
UNDERFLOW = hint(
    "It goes wrong where the sentence's probability is too small for a float. Its log is not, so the result "
    "must be reached without ever holding that probability itself.",
    case="underflow",
    raising=True,
)
ZEROS = hint(
    "It goes wrong where a probability is 0. The log of 0 is exactly -inf, and a path with such a factor is "
    "impossible.",
    case="zeros|impossible",
    raising=True,
)
CHANGED = hint(
    "It changes a table of the model. The call must leave all four tables as they were.", case="leaves_model"
)
ONE_WORD = hint(
    "The score is wrong even for one word. A path over one word has the start, that word's emission and the "
    "stop, and no transition.",
    lambda seen: np.isfinite(score_in(seen.actual)) and abs(score_in(seen.actual) - score_in(seen.expected)) > 1e-3,
    case="one_word",
)
EDGES = [UNSEEN, UNDERFLOW, ZEROS, CHANGED, ONE_WORD]


def rows_miss_one(table):
    return not np.allclose(np.sum(table, axis=-1), 1)


def score_is_right(seen):
    return math.isclose(seen.actual[1], seen.expected[1], rel_tol=1e-4)


HINTS = {
    "most_frequent_tags": [
        hint(
            'Every word has the right tag, but "<unk>" has not. Its tag is the commonest over all tokens.',
            lambda seen: seen.actual | {UNK: None} == seen.expected | {UNK: None},
        ),
        hint(
            "It goes wrong where two words differ only in case. They are two words, each with its own commonest tag.",
            case="two words",
        ),
        hint(
            "The words are right and a tag is not. Each word gets the tag that it has most often in the training "
            "sentences.",
            lambda seen: seen.actual.keys() == seen.expected.keys(),
        ),
    ],
    "split_accuracy": [
        hint("The two accuracies are exchanged.", lambda seen: seen.actual == seen.expected[::-1]),
        hint(
            "It goes wrong where a word had another tag in training. A word is known by its spelling alone, whatever "
            "its tag.",
            case="another tag",
        ),
        hint(
            "It passes the earlier cases of one sentence, and goes wrong on two. Each accuracy is over the known or "
            "the unseen tokens of all sentences together.",
            case="pooled",
        ),
        hint("It goes wrong where a word differs from a known one only in case. Such a word is unseen.", case="Dogs"),
    ],
    "fit_hmm": [
        hint('`tags` is sorted, and `words` is sorted with "<unk>" after the rest.', case="fit_names"),
        hint(
            "A distribution does not sum to 1. Each probability is its outcome's count plus alpha, as a share of the "
            "same for all outcomes of that distribution.",
            lambda seen: rows_miss_one(seen.actual),
            case="start|emissions|fraction",
        ),
        hint(
            "A tag's transitions and its stop do not sum to 1. They are one distribution, with K + 1 outcomes.",
            lambda seen: rows_miss_one(np.column_stack(seen.actual)),
            case="moves",
        ),
        hint(
            "The start probabilities are wrong. They count the first tag of each sentence, once, and no other tag.",
            case="fit_start",
        ),
        hint(
            "The probabilities of what follows a tag are wrong. Each token counts once in its tag's row: for the next "
            "tag of its sentence, or for the stop if it is the last.",
            case="fit_moves",
        ),
        hint(
            "The emission probabilities are wrong. Without smoothing, a tag's row holds each word's share of the "
            "tokens with that tag.",
            case="fit_emissions",
        ),
        hint(
            "It passes the earlier cases without smoothing, and goes wrong with alpha = 1. Every outcome's count "
            "gains alpha once, those of 0 included.",
            case="smooth",
        ),
        hint(
            "It passes the earlier cases with alpha = 1, and goes wrong on a single token with alpha = 0.5. Every "
            "count gains exactly alpha, which may be a fraction.",
            case="fraction",
        ),
        ZEROS,
    ],
    "log_joint": [
        *EDGES,
        hint(
            "It passes the case of one word, and goes wrong on a longer sentence. The factors are the start of the "
            "first tag, each word's emission by its own tag, each transition from a tag to the next, and the stop "
            "after the last.",
            case="two_words|three_words",
        ),
    ],
    "sample": [
        hint(
            "With nothing left to chance the result is wrong. Each word is emitted by its own tag, each tag follows "
            "from the one before, and a sentence that reaches `max_length` tokens ends there and is kept.",
            case="sample_cycle",
        ),
        hint(
            "The sentences drawn are not exactly the two that this model allows. Each begins with a draw from the "
            "start, and what follows each tag is drawn from its transitions and its stop together.",
            case="sample_stops",
        ),
        hint(
            "The sentences drawn are not exactly those that this model allows. The first tag and its word are each "
            "drawn at random, anew for every sentence.",
            case="sample_choices",
        ),
        hint(
            "Equal seeds give different sentences, or different seeds give the same. All randomness must come from "
            "the `rng` that is passed in.",
            case="seeds",
        ),
        hint(
            "The sentence dogs/N does not appear as often as it should. Each tag and each word must be drawn with the "
            "model's probability for it, whose log the tables hold.",
            case="sample_shares",
        ),
    ],
    "value_recursion": [
        *EDGES,
        hint(
            "It passes the earlier cases where `combine` is the maximum, and goes wrong with another. Each cell, and "
            "the total, must be what `combine` makes of exactly the paths that meet there.",
            lambda seen: not seen.all[1].is_wrong,
            case="recursion_(sum|min)",
        ),
    ],
    "forward": EDGES,
    "viterbi": [
        hint(
            "The path does not start with a tag's name. It must hold names, as they stand in `hmm.tags`.",
            lambda seen: not isinstance(seen.actual[0][0], str),
        ),
        hint(
            "The path does not have exactly one tag for each word.",
            lambda seen: seen.actual[0] and abs(len(seen.actual[0]) - len(seen.expected[0])) == 1,
        ),
        hint(
            "The score is right, and the path is the best one backwards.",
            lambda seen: score_is_right(seen) and seen.actual[0] == seen.expected[0][::-1],
        ),
        hint(
            "The score is right and the tag is not, where the stop decides. The best path is the best with its stop "
            "included.",
            score_is_right,
            case="stop_decides",
        ),
        hint(
            "The score is that of the best path, but the path that you return is not that path. It must hold the tags "
            "that earn this score, from the first word to the last.",
            score_is_right,
        ),
        hint(
            "The path is not the best one, and the score is too low. The best path is the best over the whole "
            "sentence, so a later word can decide an earlier tag.",
            lambda seen: seen.actual[0] != seen.expected[0] and seen.actual[1] < seen.expected[1],
            case="two_words|garden|five_words",
        ),
        *EDGES,
    ],
    "perplexity": [
        UNDERFLOW,
        ZEROS,
        hint(
            "The result is 2, the value for two predictions. This sentence takes three: its two words and its stop.",
            lambda seen: math.isclose(seen.actual, 2, rel_tol=1e-4),
            case="one_sentence",
        ),
        hint(
            "It passes the case of one sentence, and goes wrong on two. Perplexity comes from the total log "
            "probability of all sentences and their total number of predictions, with a stop for each.",
            case="pooled",
        ),
    ],
    "word_classes": [
        hint(
            'The broad class is right and the narrow one is not. It is "<shape:ending>", where the ending is the last '
            "two characters, in lower case.",
            lambda seen: seen.actual[1] == seen.expected[1],
        ),
        hint(
            'The broad class is wrong. It is "<shape>", with the first shape that fits, and only "digit" looks beyond '
            "the first character.",
            lambda seen: len(seen.actual) == 2,
        ),
    ],
    "fit_class_hmm": [
        hint(
            "The list of words is wrong, in its entries or their order. It keeps every word, and adds both classes of "
            "each word that occurs at most `rare` times in all.",
            case="class_words|class_threshold",
        ),
        hint(
            "A row of emissions does not sum to 1. It is one distribution over all of `words`, the classes included.",
            lambda seen: rows_miss_one(seen.actual),
            case="emissions|smoothing",
        ),
        hint(
            "The emission probabilities are wrong. Each token counts once for its word, a token of a rare word also "
            "once for each of its classes, and every count gains alpha.",
            case="emissions|smoothing",
        ),
        hint(
            "The start, the transitions or the stop is wrong. They are the same as without classes, which are only "
            "emitted.",
            case="chain",
        ),
    ],
}


TAGGED = ["dogs/N fish/V", "fish/N eat/V fish/N", "eat/V cod/N", "dogs/N eat/V cod/N fish/N"]


def fitted_tables(fit_hmm):
    hmm = fit_hmm([[tuple(token.split("/")) for token in line.split()] for line in TAGGED], 1.0)
    moves = np.column_stack([hmm.log_trans, hmm.log_stop])
    return [np.exp(table) for table in ([hmm.log_start], moves, hmm.log_emit)]


def as_heat_maps(args, right, own):
    about = f"Fitted with alpha = 1 on: {'; '.join(TAGGED)}."
    return [
        heat_map(f"{about} Your start, as probabilities", ["start"], ["to N", "to V"], right[0], own[0]),
        heat_map("Your transitions and stops", ["from N", "from V"], ["to N", "to V", "stop"], right[1], own[1]),
        heat_map("Your emissions", ["N", "V"], ["cod", "dogs", "eat", "fish", UNK], right[2], own[2]),
    ]


PICTURES = {
    "fit_hmm": [
        Drawing(
            scenario(fitted_tables),
            [
                [[4 / 6, 2 / 6]],
                [[2 / 10, 4 / 10, 4 / 10], [4 / 7, 1 / 7, 2 / 7]],
                [[3 / 12, 3 / 12, 1 / 12, 4 / 12, 1 / 12], [1 / 9, 1 / 9, 4 / 9, 2 / 9, 1 / 9]],
            ],
            as_heat_maps,
        )
    ],
    "value_recursion": [Trellis(CHECKPOINTS["value_recursion"])],
    "forward": [Trellis(CHECKPOINTS["forward"])],
    "viterbi": [
        Trellis(
            CHECKPOINTS["viterbi"],
            path=lambda result: [TAGS.index(tag) for tag in result[0]],
            pointers=[[0, 0, 0], [2, 2, 1], [2, 2, 1]],
        )
    ],
    "posteriors": [
        Trellis(
            on_the_sentence(
                lambda posteriors: posteriors(model(), list(WORDS)),
                np.exp(SUMS_FROM_LEFT + SUMS_FROM_RIGHT + 7.37689).tolist(),
                [SUMS],
                "",
            ),
            result="Each tag's probability at each word",
        )
    ],
}
