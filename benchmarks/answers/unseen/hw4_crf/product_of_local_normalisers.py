# module=crf.py exercise=log_partition bugs=1 kind=idea ta=0.2 bug=Adds up a separate normaliser for each step, as if the steps did not share their labels.
def log_partition(emissions, transitions):
    # Z is a product over positions, so log Z is a sum
    first = torch.logsumexp(emissions[0], dim=0)  # BUG
    steps = transitions.unsqueeze(0) + emissions[1:].unsqueeze(1)  # (T-1, L, L)
    return first + torch.logsumexp(steps, dim=(1, 2)).sum()  # BUG
