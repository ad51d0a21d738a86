# module=crf.py exercise=log_partition bugs=1 kind=slip ta=0.65 bug=the log-sum-exp runs over the "to" axis
def log_partition(emissions, transitions):
    alpha = emissions[0]
    for t in range(1, emissions.size(0)):
        grid = alpha.unsqueeze(1) + transitions + emissions[t].unsqueeze(0)
        alpha = torch.logsumexp(grid, dim=1)  # BUG
    return torch.logsumexp(alpha, dim=0)
