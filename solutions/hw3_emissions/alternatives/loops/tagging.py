"""One position at a time. The last of tied labels wins."""

import torch


def masked_loss(scores, labels):
    costs = []
    for b in range(labels.shape[0]):
        for t in range(labels.shape[1]):
            if labels[b, t] != -100:
                costs.append(torch.logsumexp(scores[b, t], 0) - scores[b, t, labels[b, t]])
    return sum(costs) / len(costs) if costs else torch.tensor(0.0)


def greedy_decode(scores, mask):
    rows = []
    for sentence, keep in zip(scores, mask):
        rows.append([])
        for token, kept in zip(sentence, keep):
            if kept:
                rows[-1].append(max(reversed(range(len(token))), key=token.__getitem__))
    return rows
