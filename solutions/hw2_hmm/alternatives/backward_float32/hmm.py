"""Float32, recursions from the right, all samples at once, a named tuple, and some printing and warnings."""

from collections import namedtuple

import numpy as np
from hmm_model import HMM
from scipy.special import logsumexp

Best = namedtuple("Best", "tags score")


def tables(hmm, words):
    columns = [hmm.word_index.get(word, -1) for word in words]
    return [x.astype(np.float32) for x in (hmm.log_start, hmm.log_trans, hmm.log_stop, hmm.log_emit.T[columns])]


def fit_hmm(sentences, alpha=0.0):
    tokens = np.concatenate(sentences)
    words, word_ids = np.unique(tokens[:, 0], return_inverse=True)
    tags, tag_ids = np.unique(tokens[:, 1], return_inverse=True)
    size = len(tags)
    chain = np.r_[size, np.insert(tag_ids, np.cumsum([len(sentence) for sentence in sentences]), size)]
    moves = np.full((size + 1, size + 1), alpha, np.float32)
    emit = np.full((size, len(words) + 1), alpha, np.float32)
    np.add.at(moves, (chain[:-1], chain[1:]), 1)
    np.add.at(emit, (tag_ids, word_ids), 1)
    moves[size, size] = 0
    moves, emit = (np.log(x) - np.log(x.sum(1, keepdims=True)) for x in (moves, emit))
    print("fitted", size, "tags")
    return HMM(list(tags), [*words, "<unk>"], moves[size, :size], moves[:size, :size], moves[:size, size], emit)


def log_joint(hmm, words, tags):
    start, trans, stop, emit = tables(hmm, words)
    path = np.searchsorted(hmm.tags, tags)
    return np.r_[start[path[0]], trans[path[:-1], path[1:]], emit[range(len(path)), path], stop[path[-1]]].cumsum()[-1]


def sample(hmm, n, max_length, rng):
    def draw(logs):  # The Gumbel-max trick, for one row per sentence.
        return (logs + rng.gumbel(size=logs.shape)).argmax(axis=1)

    moves = np.c_[hmm.log_trans, hmm.log_stop]
    sentences, alive, tags = [[] for _ in range(n)], np.arange(n), draw(np.tile(hmm.log_start, (n, 1)))
    for _ in range(max_length):
        following = draw(moves[tags])
        for i, word, tag in zip(alive, draw(hmm.log_emit[tags]), tags):
            sentences[i].append((hmm.words[word], hmm.tags[tag]))
        going = following < len(hmm.tags)
        alive, tags = alive[going], following[going]
    return sentences


def value_recursion(hmm, words, combine):
    start, trans, stop, table = tables(hmm, words)
    table[0] += start
    for t in range(1, len(words)):
        table[t] += combine(trans.T + table[t - 1], axis=1)
    return table, combine(table[-1] + stop, axis=0)


def forward(hmm, words):
    start, trans, rest, emit = tables(hmm, words)
    for row in emit[:0:-1]:
        rest = logsumexp(trans + row + rest, axis=1)
    return logsumexp(start + emit[0] + rest)


def viterbi(hmm, words):
    start, trans, rest, emit = tables(hmm, words)
    onward = []
    for row in emit[:0:-1]:
        options = trans + row + rest
        onward.insert(0, options.argmax(1))
        rest = options.max(1)
    scores = start + emit[0] + rest
    path = [scores.argmax()]
    for choices in onward:
        path.append(choices[path[-1]])
    return Best(list(np.array(hmm.tags)[path]), scores.max())


def perplexity(hmm, sentences):
    scores = np.array([forward(hmm, words) for words in sentences], np.float32)
    return np.exp(-scores.sum() / np.float32(sum(map(len, sentences)) + len(sentences)))
