# module=crf.py exercise=backward_table bugs=1 kind=slip ta=0.75 bug=the loop stops before token 0, whose row stays zero
def backward_table(emissions: Tensor, transitions: Tensor) -> Tensor:
    beta = torch.zeros(emissions.shape)
    for t in range(len(emissions) - 2, 0, -1):  # BUG
        ahead = emissions[t + 1] + beta[t + 1]
        beta[t] = torch.logsumexp(transitions + ahead[None, :], dim=1)
    return beta
