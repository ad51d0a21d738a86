"""Stands in for your tagging.py in the visible tests. It handles at most 2 words, as a CRF without transitions."""

from crf import negative_log_likelihood, viterbi

IGNORE = -100


def masked_loss(scores, labels):
    none = scores.new_zeros(scores.shape[-1], scores.shape[-1])
    rows = [(row[tags >= 0], none, tags[tags >= 0]) for row, tags in zip(scores, labels)]
    return sum(negative_log_likelihood(*row) for row in rows) / (labels >= 0).sum()


def greedy_decode(scores, mask):
    none = scores.new_zeros(scores.shape[-1], scores.shape[-1])
    return [viterbi(row[keep], none)[0] for row, keep in zip(scores, mask)]
