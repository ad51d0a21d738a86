# module=crf.py exercise=log_partition bugs=1 kind=partial ta=0.2 bug=Works out sentences of one and two tokens by hand and gives up on longer ones.
def log_partition(emissions, transitions):
    T = emissions.shape[0]
    if T == 1:
        return torch.logsumexp(emissions[0], 0)
    if T == 2:
        pairs = emissions[0].view(-1, 1) + transitions + emissions[1].view(1, -1)
        return torch.logsumexp(pairs.flatten(), 0)
    raise NotImplementedError("general case")  # BUG
