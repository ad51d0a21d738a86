# module=crf.py exercise=log_partition bugs=1 kind=idea ta=0.15 bug=treats the tokens and steps as independent and adds their separate normalisers
def log_partition(emissions, transitions):
    T, L = emissions.shape
    log_z = emissions[0].logsumexp(0)  # BUG
    for t in range(1, T):
        log_z = log_z + (transitions + emissions[t]).logsumexp(dim=(0, 1))  # BUG
    return log_z  # BUG
