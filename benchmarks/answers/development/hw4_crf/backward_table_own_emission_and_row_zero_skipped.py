# module=crf.py exercise=backward_table bugs=2 kind=slip ta=0.5 bug=Uses the emissions of token t rather than t + 1, and the loop stops before row 0.
def backward_table(emissions, transitions):
    T, L = emissions.shape
    beta = torch.zeros(T, L)
    for t in range(T - 2, 0, -1):  # BUG
        for i in range(L):
            beta[t, i] = torch.logsumexp(transitions[i] + emissions[t] + beta[t + 1], 0)  # BUG
    return beta
