# module=crf.py exercise=crf_score bugs=2 kind=slip ta=0.45 bug=adds a transition from the last tag to the first, and rebuilds the tensor from a float so gradients are lost
def crf_score(emissions: Tensor, transitions: Tensor, tags: Tensor) -> Tensor:
    total = 0.0
    for t in range(len(tags)):
        total = total + emissions[t][tags[t]]
        total = total + transitions[tags[t - 1]][tags[t]]  # BUG
    return torch.tensor(total.item())  # BUG
