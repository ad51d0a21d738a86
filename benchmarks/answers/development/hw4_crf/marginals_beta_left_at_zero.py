# module=crf.py exercise=marginals bugs=1 kind=partial ta=0.35 bug=The forward half is written, but beta is left as a table of zeros.
def marginals(emissions: Tensor, transitions: Tensor) -> Tensor:
    T, L = emissions.shape
    alpha = torch.zeros(T, L)
    alpha[0] = emissions[0]
    for t in range(1, T):
        alpha[t] = emissions[t] + torch.logsumexp(alpha[t - 1].unsqueeze(1) + transitions, dim=0)
    log_z = torch.logsumexp(alpha[-1], dim=0)
    # TODO
    beta = torch.zeros(T, L)  # BUG
    return torch.exp(alpha + beta - log_z)
