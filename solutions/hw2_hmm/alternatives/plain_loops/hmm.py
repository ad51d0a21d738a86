"""Element-by-element loops. Forward and Viterbi both come from the value recursion, and the last tied tag wins."""

import math
import random

import numpy as np
from hmm_model import HMM, log_sum_exp


def log(x):
    return math.log(x) if x > 0 else -math.inf


def emission(hmm, k, word):
    return hmm.log_emit[k][hmm.words.index(word) if word in hmm.words else -1]


def fit_hmm(sentences, alpha=0.0):
    tokens = [token for sentence in sentences for token in sentence]
    steps = [(s[i][1], s[i + 1][1] if i + 1 < len(s) else None) for s in sentences for i in range(len(s))]
    tags = sorted({tag for _, tag in tokens})
    words = [*sorted({word for word, _ in tokens}), "<unk>"]

    def estimate(seen, outcomes):
        return [log((seen.count(outcome) + alpha) / (len(seen) + alpha * len(outcomes))) for outcome in outcomes]

    start = estimate([sentence[0][1] for sentence in sentences], tags)
    moves = np.array([estimate([b for a, b in steps if a == tag], [*tags, None]) for tag in tags])
    emit = [estimate([word for word, own in tokens if own == tag], words) for tag in tags]
    return HMM(tags, words, np.array(start), moves[:, :-1], moves[:, -1], np.array(emit))


def log_joint(hmm, words, tags):
    total, previous = 0.0, None
    for word, tag in zip(words, tags):
        k = hmm.tags.index(tag)
        total += hmm.log_start[k] if previous is None else hmm.log_trans[previous][k]
        total += emission(hmm, k, word)
        previous = k
    return total + hmm.log_stop[previous]


def sample(hmm, n, max_length, rng):
    dice = random.Random(int(rng.integers(2**62)))

    def draw(logs):
        return dice.choices(range(len(logs)), [math.exp(x) for x in logs])[0]

    sentences = []
    for _ in range(n):
        path = [draw(hmm.log_start)]
        while len(path) < max_length and dice.random() >= math.exp(hmm.log_stop[path[-1]]):
            path.append(draw(hmm.log_trans[path[-1]]))
        sentences.append([(hmm.words[draw(hmm.log_emit[k])], hmm.tags[k]) for k in path])
    return sentences


def value_recursion(hmm, words, combine):
    states = range(len(hmm.tags))
    table = np.zeros((len(words), len(states)))
    for t, word in enumerate(words):
        for k in states:
            before = combine([table[t - 1][j] + hmm.log_trans[j][k] for j in states]) if t else hmm.log_start[k]
            table[t][k] = before + emission(hmm, k, word)
    return table, combine([table[-1][k] + hmm.log_stop[k] for k in states])


def forward(hmm, words):
    return value_recursion(hmm, words, log_sum_exp)[1]


def viterbi(hmm, words):
    table, score = value_recursion(hmm, words, np.max)
    tags, onward = [], hmm.log_stop
    for row in table[::-1]:
        _, k = max((row[j] + onward[j], j) for j in range(len(row)))
        tags.insert(0, hmm.tags[k])
        onward = hmm.log_trans[:, k]
    return tags, score


def perplexity(hmm, sentences):
    bits, count = 0.0, 0
    for words in sentences:
        bits -= forward(hmm, words) / math.log(2)
        count += len(words) + 1
    return 2 ** (bits / count)
