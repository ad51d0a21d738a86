"""Logs in float32, with all the steps of a sentence in one array."""

from dataclasses import replace

import numpy as np
from hmm_model import UNK, log_sum_exp


def expectations(hmm, words):
    ids = [hmm.word_index[word if word in hmm.word_index else UNK] for word in words]
    emit, trans = hmm.log_emit.T[ids].astype(np.float32), hmm.log_trans.astype(np.float32)
    alpha, beta = np.zeros_like(emit), np.zeros_like(emit)
    alpha[0], beta[-1] = hmm.log_start + emit[0], hmm.log_stop
    for t in range(1, len(ids)):
        alpha[t] = log_sum_exp(alpha[t - 1] + trans.T, axis=1) + emit[t]
        beta[-t - 1] = log_sum_exp(trans + emit[-t] + beta[-t], axis=1)
    total = log_sum_exp(alpha[0] + beta[0])
    steps = alpha[:-1, :, None] + trans + (emit + beta)[1:, None, :]
    return ids, np.exp(alpha + beta - total), np.exp(steps - total).sum(axis=0)


def posteriors(hmm, words):
    return expectations(hmm, words)[1]


def baum_welch_step(hmm, sentences):
    start = moves = emit = 0
    for ids, tokens, steps in (expectations(hmm, words) for words in sentences):
        start = start + tokens[0]
        moves = moves + np.hstack([steps, tokens[-1][:, None]])
        emit = emit + tokens.T @ np.eye(len(hmm.words), dtype=np.float32)[ids]
    with np.errstate(divide="ignore"):
        start, moves, emit = (np.log(table / table.sum(-1, keepdims=True)) for table in (start, moves, emit))
    return replace(hmm, log_start=start, log_trans=moves[:, :-1], log_stop=moves[:, -1], log_emit=emit)
