"""The five-minute check: problems to work by hand, and small calls on which students trace their own code."""

from fractions import Fraction
from itertools import pairwise
from random import Random

from seqlab.integrity.check import Problem, Table, problem, tiny_call

Sentence = list[tuple[str, str]]
Row = list[int]
TAGS = ["N", "V"]
WORDS = ["fish", "duck", "run", "park", "saw", "cook"]


def corpus(rng: Random, lengths: list[int]) -> list[Sentence] | None:
    """Sentences with both tags and exactly three words, or None."""
    words = rng.sample(WORDS, 3)
    sentences = [[(rng.choice(words), rng.choice(TAGS)) for _ in range(length)] for length in lengths]
    tokens = [token for sentence in sentences for token in sentence]
    tags = [tag for _, tag in tokens]
    is_balanced = min(map(tags.count, TAGS)) >= len(tags) // 2 - 1 and set(tags) == set(TAGS)
    return sentences if is_balanced and len({word for word, _ in tokens}) == 3 else None


def corpus_table(sentences: list[Sentence]) -> Table:
    rows = {str(number): [f"{word}/{tag}" for word, tag in sentence] for number, sentence in enumerate(sentences, 1)}
    return Table("sentence", ["first", "second", "third"], rows)


def smoothed(count: int, total: int, alpha: int, outcomes: int) -> tuple[str, str]:
    """A probability, and how it comes about."""
    value = Fraction(count + alpha, total + outcomes * alpha)
    return str(value), f"({count} + {alpha}) / ({total} + {outcomes} × {alpha}) = {value}."


@problem("fit_hmm")
def counts(rng: Random) -> Problem | None:
    if not (sentences := corpus(rng, [3, 3, 3])):
        return None
    alpha, tag, following = rng.choice([1, 2]), rng.choice(TAGS), rng.choice(TAGS)
    paths = [[tag for _, tag in sentence] + ["stop"] for sentence in sentences]
    after = [b for path in paths for a, b in pairwise(path) if a == tag]
    emitted = [word for sentence in sentences for word, own in sentence if own == tag]
    word = rng.choice(emitted)
    move, move_working = smoothed(after.count(following), len(after), alpha, 3)
    emit, emit_working = smoothed(emitted.count(word), len(emitted), alpha, 4)
    if "stop" not in after or following not in after or "1/2" in (move, emit):
        return None  # Forgetting the stop must show, and so must a guess.
    return Problem(
        "Counting",
        f"`fit_hmm` is run on these three sentences with `alpha` = {alpha}. Give probabilities, and not their logs.",
        [corpus_table(sentences)],
        {f"P(the next tag is {following} | {tag})": move, f"P({word} | {tag})": emit},
        [f"(a) The outcomes are N, V and the stop: {move_working}", f"(b) They are 3 words and <unk>: {emit_working}"],
    )


def log_tables(rng: Random) -> tuple[Row, list[Row], Row, list[Row]]:
    """Whole numbers in the place of logs: start, transitions, stop, and the emissions of two words."""

    def row() -> Row:
        return [-number for number in rng.sample(range(1, 7), 2)]

    return row(), [row(), row()], row(), [row(), row()]


def trellis(start: Row, moves: list[Row], stop: Row, emit: list[Row]) -> tuple[Row, Row, list[int], int] | None:
    """The best scores at each word, the best path and its score. None if any choice is a tie."""
    first = [start[k] + emit[k][0] for k in (0, 1)]
    arrivals = [[first[j] + moves[j][k] for j in (0, 1)] for k in (0, 1)]
    second = [max(arrivals[k]) + emit[k][1] for k in (0, 1)]
    final = [second[k] + stop[k] for k in (0, 1)]
    if any(a == b for a, b in [first, *arrivals, second, final]):
        return None
    last = final.index(max(final))
    return first, second, [arrivals[last].index(max(arrivals[last])), last], max(final)


@problem("viterbi")
def best_path(rng: Random) -> Problem | None:
    words, (start, moves, stop, emit) = rng.sample(WORDS, 2), log_tables(rng)
    if not (found := trellis(start, moves, stop, emit)):
        return None
    first, second, path, score = found
    if path == [row.index(max(row)) for row in (first, second)]:
        return None  # The best cell of each column must not give the answer.
    rows = {"start": [*start, "–"]} | {tag: [*moves[k], stop[k]] for k, tag in enumerate(TAGS)}
    return Problem(
        "A trellis",
        f'Tag "{" ".join(words)}" with Viterbi. The numbers stand for log probabilities, and are rounded.',
        [
            Table("from \\ to", [*TAGS, "stop"], rows),
            Table("emission", words, dict(zip(TAGS, emit))),
            Table("trellis", words, dict.fromkeys(TAGS, (None, None))),
        ],
        {
            f'Give the cells of N and V at "{words[1]}", with its emission and without the stop.': str(second)[1:-1],
            "Give the best tags, and their score with the stop.": f"{TAGS[path[0]]} {TAGS[path[1]]}, {score}",
        },
        [
            Table(
                "trellis", [*words, "stop"], {t: [first[k], second[k], second[k] + stop[k]] for k, t in enumerate(TAGS)}
            )
        ],
    )


@problem("fit_hmm")
def starts_and_stops(rng: Random) -> Problem | None:
    if not (sentences := corpus(rng, [3, 3, 3])):
        return None
    alpha, first, last = rng.choice([1, 2]), rng.choice(TAGS), rng.choice(TAGS)
    stops = sum(sentence[-1][1] == last for sentence in sentences)
    total = sum(tag == last for sentence in sentences for _, tag in sentence)
    start, start_working = smoothed(sum(sentence[0][1] == first for sentence in sentences), 3, alpha, 2)
    stop, stop_working = smoothed(stops, total, alpha, 3)
    if not stops or stop == "1/2":
        return None
    return Problem(
        "Starts and stops",
        f"`fit_hmm` is run on these three sentences with `alpha` = {alpha}. Give probabilities, and not their logs.",
        [corpus_table(sentences)],
        {f"P(the first tag is {first})": start, f"P(the sentence stops | {last})": stop},
        [f"(a) The outcomes are N and V: {start_working}", f"(b) They are N, V and the stop: {stop_working}"],
    )


def model_call(rng: Random, call: str) -> str | None:
    """A model whose logs are whole numbers, and a call of it on two words. None if that meets a tie."""
    words, (start, moves, stop, emit) = sorted(rng.sample(WORDS, 2)), log_tables(rng)
    if not trellis(start, moves, stop, emit):
        return None

    def array(rows: Row | list[Row]) -> str:
        return f"np.array({rows}, float)"

    return (
        "from hmm_model import HMM\n"
        f"hmm = HMM(tags={TAGS}, words={[*words, '<unk>']},\n"
        f"          log_start={array(start)}, log_trans={array(moves)},\n"
        f"          log_stop={array(stop)}, log_emit={array([[*row, -9] for row in emit])})\n" + call.format(words)
    )


@tiny_call("viterbi")
def tagging(rng: Random) -> str | None:
    return model_call(rng, "viterbi(hmm, {})")


@tiny_call("value_recursion")
def recursion(rng: Random) -> str | None:
    return model_call(rng, "value_recursion(hmm, {}, np.max)")


@tiny_call("fit_hmm")
def fitting(rng: Random) -> str | None:
    sentences = corpus(rng, [3, 1])
    return f"fit_hmm({sentences}, alpha=1.0)" if sentences else None


@tiny_call("log_joint")
def scoring(rng: Random) -> str | None:
    return model_call(rng, f"log_joint(hmm, {{}}, {rng.sample(TAGS, 2)})")
