# module=crf.py exercise=backward_table bugs=1 kind=partial ta=0.3 bug=only the last two rows are worked out
def backward_table(emissions, transitions):
    T, L = emissions.shape
    beta = torch.zeros(T, L)
    if T > 1:
        beta[T - 2] = torch.logsumexp(transitions + emissions[T - 1], dim=1)  # BUG
    return beta  # BUG
