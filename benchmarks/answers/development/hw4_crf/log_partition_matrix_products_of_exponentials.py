# module=crf.py exercise=log_partition bugs=1 kind=idea ta=0.5 bug=Multiplies plain exponentials and takes one log at the end, which overflows on large scores or long sentences.
def log_partition(emissions, transitions):
    M = torch.exp(transitions)  # BUG
    z = torch.exp(emissions[0])  # BUG
    for t in range(1, emissions.size(0)):
        z = (z @ M) * torch.exp(emissions[t])  # BUG
    return torch.log(z.sum())  # BUG
