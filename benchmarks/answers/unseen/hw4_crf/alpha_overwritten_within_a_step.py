# module=crf.py exercise=log_partition bugs=1 kind=slip ta=0.7 bug=The new row is the same list as the old one, so later labels read cells already updated for this token.
def log_partition(emissions, transitions):
    T, L = emissions.shape
    alpha = [emissions[0, j] for j in range(L)]
    for t in range(1, T):
        new_alpha = alpha  # BUG
        for j in range(L):
            incoming = torch.stack(alpha) + transitions[:, j]
            new_alpha[j] = emissions[t, j] + torch.logsumexp(incoming, 0)
        alpha = new_alpha
    return torch.logsumexp(torch.stack(alpha), 0)
