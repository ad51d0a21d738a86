"""The five-minute check: problems to work by hand, and small calls on which students trace their own code."""

from random import Random

from seqlab.integrity.check import Problem, Table, problem, tiny_call

WORDS = ["Ada", "met", "Bob", "in", "Rome", "left", "saw", "Oslo"]


@problem("EmissionHead")
def parameter_count(rng: Random) -> Problem | None:
    hidden, types = rng.randrange(20, 100, 10), rng.randrange(2, 10)
    batch, tokens, labels = rng.randrange(2, 10), rng.randrange(11, 20), 2 * types + 1
    if len({hidden, batch, tokens, labels}) < 4:
        return None
    return Problem(
        "A parameter count",
        "An `EmissionHead` scores every BIO label of these entity types. It reads one batch of hidden states.",
        [
            Table(
                "",
                ["entity types", "hidden size", "sentences", "tokens in each"],
                {"number": [types, hidden, batch, tokens]},
            )
        ],
        {
            "How many parameters does the head have?": str(hidden * labels + labels),
            "What is the shape of its result?": f"({batch}, {tokens}, {labels})",
        },
        [f"There are 2 × {types} + 1 = {labels} labels, so {hidden} × {labels} weights and {labels} biases."],
    )


@problem("EmissionHead")
def emission_scores(rng: Random) -> Problem | None:
    weights = [rng.sample([-2, -1, 1, 2, 3], 2) for _ in range(3)]
    bias, states = rng.sample([-2, -1, 1, 2], 3), [rng.sample([1, 2, 3], 2) for _ in range(2)]
    scores = [[w[0] * h[0] + w[1] * h[1] + b for w, b in zip(weights, bias)] for h in states]
    best = [row.index(max(row)) for row in scores]
    if any(len(set(row)) < 3 for row in scores) or best[0] == best[1]:
        return None
    labels = ["O", "B-PER", "I-PER"]
    return Problem(
        "Emission scores",
        "An `EmissionHead` with a hidden size of 2 reads the states of two tokens.",
        [
            Table("label", ["weight 0", "weight 1", "bias"], {n: [*w, b] for n, w, b in zip(labels, weights, bias)}),
            Table("token", ["state 0", "state 1"], dict(zip(["first", "second"], states))),
        ],
        {
            "Give the three scores of the first token.": str(scores[0])[1:-1],
            "Give the best label of the second token, and its score.": f"{labels[best[1]]}, {max(scores[1])}",
        },
        [Table("scores", labels, dict(zip(["first", "second"], scores)))],
    )


def vocabulary_and_words(rng: Random) -> tuple[dict[str, int], list[str]]:
    """Five entries in any order, and three words of which one is unknown."""
    words = rng.sample(WORDS, 4)
    entries = rng.sample(["<edge>", "<unk>", *words[1:]], 5)
    return {word: number for number, word in enumerate(entries)}, rng.sample(words[:3], 3)


@problem("window_features")
def window(rng: Random) -> Problem:
    vocabulary, words = vocabulary_and_words(rng)
    ids = [vocabulary.get(word, vocabulary["<unk>"]) for word in ["<edge>", *words, "<edge>"]]
    features = [[ids[t], 5 + ids[t + 1], 10 + ids[t + 2]] for t in range(3)]
    return Problem(
        "Window features",
        f'The sentence is "{" ".join(words)}". A feature vector has one-hot blocks for the previous word, the word '
        "itself and the next word.",
        [Table("word", list(vocabulary), {"number": list(vocabulary.values())})],
        {f'At which three indices are the ones of "{words[t]}"?': str(features[t])[1:-1] for t in (0, 2)},
        [f"With the edges, the words have the numbers {ids}. The blocks start at 0, 5 and 10."],
    )


def word_ids(rng: Random) -> list[int | None]:
    """Six pieces of three words, after one special token."""
    widths = rng.sample([2, 2, 1], 3)
    return [None, *(word for word, width in enumerate(widths) for _ in range(width))]


@tiny_call("align_labels")
def aligning(rng: Random) -> str:
    return f"align_labels({word_ids(rng)}, {rng.sample(range(3, 10), 3)})"


@tiny_call("labels_to_words")
def gathering(rng: Random) -> str:
    return f"labels_to_words({word_ids(rng)}, {rng.sample(range(3, 10), 6)})"


@tiny_call("window_features")
def featuring(rng: Random) -> str:
    vocabulary, words = vocabulary_and_words(rng)
    return f"window_features({words}, {vocabulary})"


@tiny_call("greedy_decode")
def decoding(rng: Random) -> str | None:
    scores, mask = [rng.sample(range(10), 3) for _ in range(3)], rng.sample([True, True, False], 3)
    has_tie = any(len(set(column)) < 3 for column in zip(*scores))
    return None if has_tie else f"greedy_decode(torch.tensor([{scores}]).float(), torch.tensor([{mask}]))"
