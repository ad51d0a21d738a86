"""Right to left and in float64, with one-hot products, a memoised recursion and a spare buffer."""

import functools
import warnings
from collections import namedtuple

import torch
from torch import nn

Best = namedtuple("Best", "path score")


def crf_score(emissions, transitions, tags):
    used = nn.functional.one_hot(tags, len(transitions)).double()
    return (used * emissions).sum() + (used[:-1].T @ used[1:] * transitions).sum()


def viterbi_step(previous, transitions, emission):
    table = transitions.T.double() + previous + emission.view(-1, 1)
    return table.amax(1), table.argsort(1)[:, -1]


def viterbi_trellis(emissions, transitions):
    @functools.cache
    def row(t):
        return emissions[t].double() + ((transitions.T + row(t - 1)).amax(1) if t else 0)

    return torch.stack([row(t) for t in reversed(range(len(emissions)))]).flip(0)


def viterbi(emissions, transitions):
    ahead = emissions.double()
    for t in reversed(range(len(ahead) - 1)):
        ahead[t] += (transitions + ahead[t + 1]).amax(1)
    path = [ahead[0].argmax().item()]
    for row in ahead[1:]:
        path.append((transitions[path[-1]] + row).argmax().item())
    return Best(path, ahead[0].max().item())


def log_partition(emissions, transitions):
    beta = torch.zeros(len(transitions), dtype=torch.float64)
    for emission in emissions[1:].flip(0):
        beta = (transitions + (emission + beta)).logsumexp(1)
    return (emissions[0] + beta).logsumexp(0)


def negative_log_likelihood(emissions, transitions, tags):
    warnings.warn("this is only a warning", stacklevel=1)
    return log_partition(emissions.double(), transitions.double()) - crf_score(emissions, transitions, tags)


def marginals(emissions, transitions):
    """The gradient of log Z. A finite floor keeps NaN out of it."""
    scores = emissions.double().clamp(min=-1e30).detach().requires_grad_()
    with torch.enable_grad():
        return torch.autograd.grad(log_partition(scores, transitions.double().clamp(min=-1e30)), scores)[0]


def bio_constraints(labels):
    types = [label[2:] for label in labels]
    ids = torch.tensor([types.index(kind) for kind in types])
    inside = torch.tensor([label[0] == "I" for label in labels])
    return (~inside).double().log(), (~inside | (ids[:, None] == ids)).double().log()


class CRF(nn.Module):
    def __init__(self, num_labels):
        super().__init__()
        self.transitions = nn.Parameter(torch.full((num_labels, num_labels), 0.0))
        self.register_buffer("no_start", torch.zeros(num_labels))

    def forward(self, emissions, tags, mask=None):
        mask = torch.ones(tags.shape, dtype=torch.bool) if mask is None else mask
        beta = torch.zeros_like(emissions[:, 0], dtype=torch.float64)
        for t in range(tags.shape[1] - 1, 0, -1):
            step = (self.transitions + (emissions[:, t] + beta).unsqueeze(1)).logsumexp(2)
            beta = step.masked_fill(~mask[:, t, None], 0)
        gold = sum(crf_score(e[real], self.transitions, y[real]) for e, y, real in zip(emissions, tags, mask))
        return ((emissions[:, 0] + beta).logsumexp(1).sum() - gold) / len(tags)

    def decode(self, emissions, mask=None, constraints=None):
        start, moves = constraints or (self.no_start, 0)
        lengths = [emissions.shape[1]] * len(emissions) if mask is None else mask.sum(1).tolist()
        scores = torch.cat([emissions[:, :1] + start, emissions[:, 1:]], 1).detach()
        return [viterbi(rows[:n], self.transitions.detach() + moves).path for rows, n in zip(scores, lengths)]
