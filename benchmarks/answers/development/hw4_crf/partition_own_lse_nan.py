# module=crf.py exercise=log_partition bugs=1 kind=edge ta=0.85 bug=the hand-written log-sum-exp gives NaN when all its terms are -inf
def lse(x):
    m = x.max(dim=0).values  # BUG
    return m + (x - m).exp().sum(dim=0).log()

def log_partition(emissions, transitions):
    a = emissions[0]
    for e in emissions[1:]:
        a = lse(a[:, None] + transitions) + e
    return lse(a)
