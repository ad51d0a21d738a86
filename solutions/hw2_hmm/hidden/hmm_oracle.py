"""What the HMM exercises should return, worked out by other means than the reference's."""

import math
from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np
from hmm_model import HMM, UNK, Sentence


def tolerance(length: int) -> dict[str, float]:
    """The most that float32 can lose while adding up the scores of `length` tokens."""
    return {"rtol": 1e-6 + 2e-7 * length, "atol": 2e-6}


def column(hmm: HMM, word: str) -> np.ndarray:
    return hmm.log_emit[:, hmm.words.index(word if word in hmm.words else UNK)]


def factors(hmm: HMM, words: list[str], tags: list[str]) -> list[tuple[str, float]]:
    """Each factor of the joint probability, as a name and a log."""
    path = [hmm.tags.index(tag) for tag in tags]
    found = [(f"start in {tags[0]}", hmm.log_start[path[0]])]
    for t, (word, k) in enumerate(zip(words, path)):
        if t:
            found.append((f"{tags[t - 1]} to {tags[t]}", hmm.log_trans[path[t - 1], k]))
        found.append((f"{tags[t]} emits {word}", column(hmm, word)[k]))
    return [*found, (f"stop after {tags[-1]}", hmm.log_stop[path[-1]])]


def joint(hmm: HMM, words: list[str], tags: list[str]) -> float:
    return math.fsum(score for _, score in factors(hmm, words, tags))


def prefix_scores(hmm: HMM, words: list[str]) -> list[np.ndarray]:
    """Entry t has t + 1 axes, and holds the score of every way to tag words 0 to t."""
    scores = [hmm.log_start + column(hmm, words[0])]
    for word in words[1:]:
        scores.append(scores[-1][..., None] + hmm.log_trans + column(hmm, word))
    return scores


def path_scores(hmm: HMM, words: list[str]) -> np.ndarray:
    """The log joint of each of the L**T paths."""
    return prefix_scores(hmm, words)[-1] + hmm.log_stop


def enumerable(hmm: HMM, words: list[str]) -> bool:
    return len(words) <= 8


def marginal(hmm: HMM, words: list[str]) -> float:
    """log P(words) by enumeration or, for a long sentence, as a rescaled product of matrices from the right."""
    if enumerable(hmm, words):
        total = np.exp(path_scores(hmm, words)).sum()
        return math.log(total) if total else -math.inf
    rest, log_scale, transitions = np.exp(hmm.log_stop), 0.0, np.exp(hmm.log_trans)
    for word in words[:0:-1]:
        rest = transitions @ (np.exp(column(hmm, word)) * rest)
        log_scale += math.log(rest.sum())
        rest /= rest.sum()
    return log_scale + math.log(np.exp(hmm.log_start + column(hmm, words[0])) @ rest)


def best_score(hmm: HMM, words: list[str]) -> float:
    """The highest log joint by enumeration or, for a long sentence, from the right."""
    if enumerable(hmm, words):
        return float(path_scores(hmm, words).max())
    rest = hmm.log_stop
    for word in words[:0:-1]:
        rest = (hmm.log_trans + column(hmm, word) + rest).max(axis=1)
    return float((hmm.log_start + column(hmm, words[0]) + rest).max())


def counts(sentences: list[Sentence], extra: Sentence) -> dict[str, Any]:
    """The tags, the words, and each distribution's counts by outcome. `extra` holds further emissions."""
    emitted = Counter([token for sentence in sentences for token in sentence] + extra)
    chains = [["start", *(tag for _, tag in sentence), "stop"] for sentence in sentences]
    pairs = Counter(pair for chain in chains for pair in pairwise(chain))
    tags, words = sorted({tag for _, tag in emitted}), [*sorted({word for word, _ in emitted}), UNK]
    return {
        "tags": tags,
        "words": words,
        "start": {tag: pairs["start", tag] for tag in tags},
        "next": [{after: pairs[tag, after] for after in [*tags, "stop"]} for tag in tags],
        "emit": [{word: emitted[word, tag] for word in words} for tag in tags],
    }


def log_estimates(row: dict[str, int], alpha: float) -> list[float]:
    total = sum(row.values()) + alpha * len(row)
    return [math.log(count + alpha) - math.log(total) if count + alpha else -math.inf for count in row.values()]
