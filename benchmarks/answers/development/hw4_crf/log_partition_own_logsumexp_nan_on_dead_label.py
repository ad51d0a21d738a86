# module=crf.py exercise=log_partition bugs=1 kind=edge ta=0.85 bug=The hand-written log-sum-exp subtracts a maximum of -inf, giving NaN when a label cannot be reached.
def _lse(x, dim):
    m = x.max(dim=dim, keepdim=True).values  # BUG
    return m.squeeze(dim) + (x - m).exp().sum(dim).log()


def log_partition(emissions, transitions):
    alpha = emissions[0]
    for e in emissions[1:]:
        alpha = e + _lse(alpha.unsqueeze(1) + transitions, 0)
    return _lse(alpha, 0)
