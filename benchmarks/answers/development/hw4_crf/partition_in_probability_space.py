# module=crf.py exercise=log_partition bugs=1 kind=idea ta=0.5 bug=multiplies exponentiated scores, which overflows for large scores or long sentences
def log_partition(emissions, transitions):
    M = torch.exp(transitions)  # BUG
    mass = torch.exp(emissions[0])  # BUG
    for t in range(1, len(emissions)):
        mass = (mass @ M) * torch.exp(emissions[t])  # BUG
    return torch.log(mass.sum())  # BUG
