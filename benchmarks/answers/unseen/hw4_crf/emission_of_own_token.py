# module=crf.py exercise=backward_table bugs=1 kind=slip ta=0.65 bug=Adds the emissions of token t instead of those of token t + 1.
def backward_table(emissions, transitions):
    T, L = emissions.shape
    rows = [torch.zeros(L)]
    for t in range(T - 2, -1, -1):
        ahead = emissions[t] + rows[0]  # BUG
        rows.insert(0, torch.logsumexp(transitions + ahead[None, :], dim=1))
    return torch.stack(rows)
