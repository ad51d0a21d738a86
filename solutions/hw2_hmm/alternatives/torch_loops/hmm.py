"""The slowest fair style: one tensor element at a time. Forward uses rescaled probabilities, and Viterbi recursion."""

import functools

import torch
from hmm_model import HMM


def tensors(hmm, words):
    columns = [hmm.words.index(word if word in hmm.words else "<unk>") for word in words]
    tables = (hmm.log_start, hmm.log_trans, hmm.log_stop, hmm.log_emit[:, columns].T)
    return [torch.tensor(table, dtype=torch.float32) for table in tables]


def fit_hmm(sentences, alpha=0.0):
    tags = sorted({tag for sentence in sentences for _, tag in sentence})
    words = [*sorted({word for sentence in sentences for word, _ in sentence}), "<unk>"]
    start, moves, emit = (
        torch.zeros(len(tags)),
        torch.zeros(len(tags), len(tags) + 1),
        torch.zeros(len(tags), len(words)),
    )
    for sentence in sentences:
        row = start
        for word, tag in sentence:
            row[tags.index(tag)] += 1
            emit[tags.index(tag), words.index(word)] += 1
            row = moves[tags.index(tag)]
        row[-1] += 1
    start, moves, emit = ((counts + alpha).log().log_softmax(-1).numpy() for counts in (start, moves, emit))
    return HMM(tags, words, start, moves[:, :-1], moves[:, -1], emit)


def log_joint(hmm, words, tags):
    row, trans, stop, emit = tensors(hmm, words)
    total = torch.tensor(0.0)
    for t, k in enumerate(map(hmm.tags.index, tags)):
        total, row = total + row[k] + emit[t, k], trans[k]
    return (total + stop[k]).item()


def sample(hmm, n, max_length, rng):
    def draw(logs):
        left = rng.random()
        for index, chance in enumerate(torch.tensor(logs).exp()):
            left = left - chance
            if left < 0:
                return index
        return logs.index(max(logs))

    def rest(k, room):
        if k == len(hmm.tags) or not room:
            return []
        later = rest(draw([*hmm.log_trans[k], hmm.log_stop[k]]), room - 1)
        return [(hmm.words[draw(list(hmm.log_emit[k]))], hmm.tags[k]), *later]

    return [rest(draw(list(hmm.log_start)), max_length) for _ in range(n)]


def value_recursion(hmm, words, combine):
    start, trans, stop, table = tensors(hmm, words)
    states = range(len(start))
    for t in range(len(words)):
        for k in states:
            table[t, k] += combine([(table[t - 1, j] + trans[j, k]).item() for j in states]) if t else start[k]
    return table.numpy(), combine((table[-1] + stop).numpy())


def forward(hmm, words):
    reach, trans, stop, emit = (table.exp() for table in tensors(hmm, words))
    states, total = range(len(reach)), 0.0
    for t in range(len(words)):
        row = reach * emit[t]
        if row.sum() == 0:
            return float("-inf")
        total += row.sum().log().item()
        row = row / row.sum()
        reach = torch.stack([sum(row[j] * trans[j, k] for j in states) for k in states])
    return total + (row @ stop).log().item()


def viterbi(hmm, words):
    start, trans, stop, emit = tensors(hmm, words)
    states = range(len(start))

    @functools.cache
    def best(t, k):
        if t == 0:
            return start[k] + emit[0, k], (hmm.tags[k],)
        score, path = max((best(t - 1, j)[0] + trans[j, k] + emit[t, k], best(t - 1, j)[1]) for j in states)
        return score, (*path, hmm.tags[k])

    score, path = max((best(len(words) - 1, k)[0] + stop[k], best(len(words) - 1, k)[1]) for k in states)
    return list(path), score.item()


def perplexity(hmm, sentences):
    total = torch.tensor([forward(hmm, words) for words in sentences]).sum()
    return (-total / sum(len(words) + 1 for words in sentences)).exp().item()
