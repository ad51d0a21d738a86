# module=crf.py exercise=log_partition bugs=1 kind=slip ta=0.8 bug=A closing bracket is missing, which is a syntax error.
def log_partition(emissions: Tensor, transitions: Tensor) -> Tensor:
    a = emissions[0]
    for e in emissions[1:]:
        a = e + torch.logsumexp(a.unsqueeze(1) + transitions, dim=0  # BUG
    return torch.logsumexp(a, dim=0)
