"""Rescaled probabilities in lists, one element at a time."""

import math

import numpy as np
from hmm_model import HMM, UNK


def scaled(row):
    return [value / sum(row) for value in row]


def passes(hmm, words):
    tags = range(len(hmm.tags))
    ids = [hmm.words.index(word if word in hmm.words else UNK) for word in words]
    emit = [[math.exp(hmm.log_emit[j, v]) for j in tags] for v in ids]
    ahead = [scaled([math.exp(hmm.log_start[j]) * emit[0][j] for j in tags])]
    for row in emit[1:]:
        ahead.append(scaled([row[j] * sum(ahead[-1][i] * math.exp(hmm.log_trans[i, j]) for i in tags) for j in tags]))
    behind = [scaled([math.exp(value) for value in hmm.log_stop])]
    for row in emit[:0:-1]:
        sums = [sum(math.exp(hmm.log_trans[i, j]) * row[j] * behind[0][j] for j in tags) for i in tags]
        behind.insert(0, scaled(sums))
    return ids, emit, ahead, behind


def posteriors(hmm, words):
    _, _, ahead, behind = passes(hmm, words)
    return np.array([scaled([a * b for a, b in zip(*rows)]) for rows in zip(ahead, behind)])


def baum_welch_step(hmm, sentences):
    size = len(hmm.tags)
    starts = [0.0] * size
    moves = [[0.0] * (size + 1) for _ in hmm.tags]
    emits = [[0.0] * len(hmm.words) for _ in hmm.tags]
    pairs = [(i, j) for i in range(size) for j in range(size)]
    for words in sentences:
        ids, emit, ahead, behind = passes(hmm, words)
        tokens = posteriors(hmm, words)
        for j in range(size):
            starts[j] += tokens[0][j]
            moves[j][size] += tokens[-1][j]
            for t, v in enumerate(ids):
                emits[j][v] += tokens[t][j]
        for t in range(1, len(words)):
            steps = [ahead[t - 1][i] * math.exp(hmm.log_trans[i, j]) * emit[t][j] * behind[t][j] for i, j in pairs]
            for (i, j), share in zip(pairs, scaled(steps)):
                moves[i][j] += share

    def logs(rows):
        return np.array([[math.log(share) if share else -math.inf for share in scaled(row)] for row in rows])

    after = logs(moves)
    return HMM(list(hmm.tags), list(hmm.words), logs([starts])[0], after[:, :size], after[:, size], logs(emits))
