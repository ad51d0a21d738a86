# module=crf.py exercise=log_partition bugs=1 kind=slip bug=it sums over the label that comes next
def log_partition(emissions, transitions):
    total = emissions[0]
    for t in range(1, emissions.shape[0]):
        grid = total.unsqueeze(1) + transitions + emissions[t].unsqueeze(0)
        total = grid.logsumexp(1)  # BUG
    return total.logsumexp(0)
