import torch
from crf import log_partition


def hmm_to_crf(log_start, log_trans, log_stop, log_emit, words):
    rows = []
    for t, word in enumerate(words):
        row = []
        for j in range(len(log_start)):
            score = log_emit[j, word].item()
            if t == 0:
                score += log_start[j].item()
            if t == len(words) - 1:
                score += log_stop[j].item()
            row.append(score)
        rows.append(row)
    return torch.tensor(rows), log_trans.clone()


@torch.enable_grad()
def partition_gradient(emissions, transitions):
    emissions = emissions.detach().clone().requires_grad_(True)
    transitions = transitions.detach().clone().requires_grad_(True)
    log_partition(emissions, transitions).backward()
    if transitions.grad is None:
        return emissions.grad, torch.zeros_like(transitions)
    return emissions.grad, transitions.grad
