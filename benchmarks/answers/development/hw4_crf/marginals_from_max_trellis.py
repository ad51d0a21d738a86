# module=crf.py exercise=marginals bugs=1 kind=idea ta=0.4 bug=uses best-path scores in both directions, which gives max-marginals
def marginals(emissions, transitions):
    T = len(emissions)
    left = viterbi_trellis(emissions, transitions)  # BUG
    right = torch.zeros_like(left)
    for t in range(T - 1, 0, -1):
        right[t - 1] = (transitions + (emissions[t] + right[t])).amax(dim=1)  # BUG
    return (left + right).softmax(dim=-1)
