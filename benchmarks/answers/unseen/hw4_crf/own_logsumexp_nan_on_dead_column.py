# module=crf.py exercise=log_partition bugs=1 kind=edge ta=0.85 bug=A hand-written log-sum-exp subtracts a maximum of -inf, giving NaN when a label cannot be reached.
def _lse(x, dim):
    m = x.max(dim=dim, keepdim=True).values  # BUG
    return (x - m).exp().sum(dim).log() + m.squeeze(dim)


def log_partition(emissions, transitions):
    alpha = emissions[0]
    for t in range(1, emissions.shape[0]):
        alpha = _lse(alpha[:, None] + transitions, 0) + emissions[t]
    return _lse(alpha, 0)
