"""The five-minute check: problems to work by hand, and small calls on which students trace their own code."""

from collections import Counter
from random import Random

from seqlab.integrity.check import Problem, Table, problem, tiny_call

Span = tuple[str, int, int]
TYPES = ["PER", "LOC", "ORG"]
NAMES = ["New", "York", "Bank", "Hill", "King", "Park", "Lake"]


def listed(spans: list[Span]) -> str:
    return ", ".join(f"({kind}, {start}, {end})" for kind, start, end in sorted(spans, key=lambda span: span[1]))


def overlap(one: Span, other: Span) -> bool:
    return one[1] < other[2] and other[1] < one[2]


@problem("vote")
def voting(rng: Random) -> Problem | None:
    """Four spans, with 3, 2, 1 and 1 votes. The two with one vote differ in length, so their order is plain."""
    starts, widths = rng.sample(range(7), 4), [rng.choice([1, 2]), rng.choice([2, 3]), 3, 2]
    spans = [(rng.choice(TYPES), start, start + width) for start, width in zip(starts, widths)]
    kept: list[Span] = []
    for span in spans:
        if not any(overlap(span, other) for other in kept):
            kept.append(span)
    strict = [span for span in kept if span in spans[:2]]
    if len(kept) != 2 + (spans[1] in kept) or sum(overlap(a, b) for a in spans for b in spans if a < b) < 2:
        return None
    ballots = rng.sample([[0, 1], [0, 2], [1, 3], [0]], 4)
    proposals = [sorted((spans[n] for n in ballot), key=lambda span: span[1]) for ballot in ballots]
    if any(overlap(*proposal) for proposal in proposals if len(proposal) == 2):
        return None
    votes = Counter(span for proposal in proposals for span in proposal)
    return Problem(
        "A vote",
        "`vote` takes spans with more votes first, and then longer ones. A span is (type, start, end), end exclusive.",
        [Table("function", ["proposes"], {str(n): [listed(proposal)] for n, proposal in enumerate(proposals, 1)})],
        {"Which spans does it keep?": listed(kept), "Which does it keep with `min_votes=2`?": listed(strict)},
        [f"{listed([span])} has {votes[span]}, and is {'kept' if span in kept else 'blocked'}." for span in spans],
    )


def pool(rng: Random, size: int) -> tuple[list[float], list[int], int, list[int]]:
    """Uncertainties that all differ, lengths, and the index of the one sentence that is labelled already."""
    uncertainty = [tenths / 10 for tenths in rng.sample(range(1, 10), size)]
    order = sorted(range(size), key=lambda index: -uncertainty[index])
    return uncertainty, [rng.randrange(2, 9) for _ in range(size)], order.pop(rng.randrange(2)), order


@problem("choose_sentences")
def spending(rng: Random) -> Problem | None:
    uncertainty, lengths, labelled, order = pool(rng, 6)
    left = budget = rng.randrange(10, 16)
    chosen, working = [], []
    for index in order:
        fits = lengths[index] <= left
        chosen += [index] * fits
        left -= lengths[index] * fits
        working.append(f"{index} leaves {left}." if fits else f"{index} does not fit.")
    if len(chosen) != 3 or chosen == order[:3]:
        return None  # Stopping at the first sentence that does not fit must show.
    return Problem(
        "A budget for labels",
        f"`choose_sentences` has a budget of {budget} words. Sentence {labelled} is labelled already.",
        [Table("sentence", range(6), {"uncertainty": uncertainty, "words": lengths})],
        {"Which sentences does it choose, in order?": str(chosen)[1:-1], "How much of the budget is left?": str(left)},
        working,
    )


@problem("make_batch")
def padding(rng: Random) -> Problem:
    lengths, hidden = rng.sample(range(2, 10), 4), rng.randrange(10, 100, 10)
    longest = max(lengths)
    return Problem(
        "Padding",
        f"`make_batch` is given four examples, in which each word is a vector of {hidden} numbers.",
        [Table("example", range(4), {"words": lengths})],
        {
            "What is the shape of `inputs`?": f"(4, {longest}, {hidden})",
            "How many entries of `mask` are False?": str(4 * longest - sum(lengths)),
        },
        [f"The mask has 4 × {longest} entries, and {sum(lengths)} of them are words."],
    )


@tiny_call("choose_sentences")
def choosing(rng: Random) -> str | None:
    uncertainty, lengths, labelled, order = pool(rng, 5)
    first, second, third = (lengths[index] for index in order[:3])
    budget = first + third
    return f"choose_sentences({uncertainty}, {lengths}, [{labelled}], {budget})" if second > third else None


@tiny_call("cue_spans")
def cueing(rng: Random) -> str:
    first, second, third = rng.sample(NAMES, 3)
    phrases = rng.sample([["in", first, second], ["dr", third], ["met"]], 3)
    return f"cue_spans({[word for phrase in phrases for word in phrase]}, {{'in': 'LOC', 'dr': 'PER'}})"


@tiny_call("dictionary_spans")
def looking_up(rng: Random) -> str:
    words, kinds = rng.sample(NAMES, 4), rng.sample(TYPES, 3)
    start = rng.choice([0, 1])
    names = [words[start], " ".join(words[start : start + 2]), words[3]]
    return f"dictionary_spans({words}, {dict(zip(names, kinds))})"
