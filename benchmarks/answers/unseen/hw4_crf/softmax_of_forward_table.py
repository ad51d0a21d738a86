# module=crf.py exercise=marginals bugs=1 kind=idea ta=0.25 bug=Normalises the forward table alone, so later tokens have no effect on a token's probabilities.
def marginals(emissions, transitions):
    # alpha[t, j] sums the paths that have label j at t
    alpha = forward_table(emissions, transitions)
    return torch.softmax(alpha, dim=1)  # BUG
