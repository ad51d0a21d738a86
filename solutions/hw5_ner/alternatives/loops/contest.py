"""Counts alone: an HMM whose states emit several clues, as in naive Bayes, decoded in plain Python."""

import functools
import math
from collections import Counter


def clues(words):
    for left, word, right in zip(["^", *words], words, [*words[1:], "$"]):
        sides = [other.lower() if len(other) <= 4 else other.istitle() for other in (left, right)]
        yield (word.lower(), (word[-2:] if len(word) > 4 else ""), (word.istitle(), len(word)), *sides)


def best_tagger(labels, training, sentences):
    seen, emitted, follows, totals = Counter(), Counter(), Counter(), Counter()
    for sentence in training:
        words, tags = zip(*sentence)
        for previous, tag, row in zip(["O", *tags], tags, clues(words)):
            follows[previous, tag] += 1
            totals[tag] += 1
            seen.update(enumerate(row))
            emitted.update((tag, clue) for clue in enumerate(row))
    steps = {pair: math.log(count / (totals[pair[0]] + 1)) for pair, count in follows.items()}
    prior = {tag: (totals[tag] + 1) / totals.total() for tag in labels}

    @functools.cache
    def evidence(tag, clue):
        return math.log((emitted[tag, clue] / prior[tag] + 1) / (seen[clue] + 1))

    found = []
    for words in sentences:
        best = {"O": (0.0, [])}
        for row in clues(words):
            extended = {}
            for tag in labels:
                total, path = max((total + steps.get((last, tag), -50), path) for last, (total, path) in best.items())
                extended[tag] = (total + sum(evidence(tag, clue) for clue in enumerate(row)), [*path, tag])
            best = extended
        found.append(max(best.values())[1])
    return found
