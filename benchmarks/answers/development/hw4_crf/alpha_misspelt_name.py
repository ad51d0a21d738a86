# module=crf.py exercise=forward_table bugs=1 kind=slip ta=0.85 bug=a misspelt variable raises NameError for any sentence of two or more tokens
def forward_table(emissions, transitions):
    table = torch.empty_like(emissions)
    table[0] = emissions[0]
    for t in range(1, len(emissions)):
        incoming = table[t - 1].view(-1, 1) + transitions
        table[t] = emissions[t] + torch.logsumexp(incomming, 0)  # BUG
    return table
