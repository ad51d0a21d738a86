# module=crf.py exercise=forward_table bugs=1 kind=slip ta=0.65 bug=the first row is left at zero, without the first token's emissions
def forward_table(emissions, transitions):
    T, L = emissions.shape
    alpha = torch.zeros(T, L)  # BUG
    for t in range(1, T):  # BUG
        for j in range(L):
            alpha[t, j] = emissions[t, j] + (alpha[t - 1] + transitions[:, j]).logsumexp(0)
    return alpha
