import math

import torch
from crf import marginals, negative_log_likelihood, viterbi


def least_confidence(emissions, transitions):
    emissions, transitions = emissions.detach().clamp(min=-1e30), transitions.detach().clamp(min=-1e30)
    path, _ = viterbi(emissions, transitions)
    return -math.expm1(-float(negative_log_likelihood(emissions, transitions, torch.tensor(path))))


def token_entropy(emissions, transitions):
    total = 0.0
    for row in marginals(emissions, transitions).tolist():
        for p in row:
            if p > 0:
                total -= p * math.log(p)
    return total / len(emissions)


def choose_sentences(uncertainty, lengths, labelled, budget):
    waiting = [index for index in range(len(lengths)) if index not in labelled]
    chosen = []
    while waiting:
        best = max(waiting, key=lambda index: uncertainty[index])
        waiting.remove(best)
        if sum(lengths[index] for index in chosen) + lengths[best] <= budget:
            chosen.append(best)
    return chosen
