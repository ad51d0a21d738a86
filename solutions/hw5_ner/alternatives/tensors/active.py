import numpy as np
import torch
from crf import log_partition, viterbi_trellis


@torch.no_grad()
def least_confidence(emissions, transitions):
    best = viterbi_trellis(emissions, transitions)[-1].max()
    return np.float32(1 - (best - log_partition(emissions, transitions)).exp().clamp(max=1).item())


def token_entropy(emissions, transitions):
    """The marginals are the gradient of log Z."""
    with torch.enable_grad():
        emissions = emissions.detach().requires_grad_()
        (p,) = torch.autograd.grad(log_partition(emissions, transitions.detach()), emissions)
    return float(-(p * (p + 1e-8).log()).sum() / len(p))


def choose_sentences(uncertainty, lengths, labelled, budget):
    order = np.argsort(-np.array(uncertainty), kind="stable")
    chosen = []
    for index in order[~np.isin(order, labelled)]:
        if budget - lengths[index] >= 0:
            budget -= lengths[index]
            chosen += [index]
    return chosen
