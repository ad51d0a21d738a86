# module=crf.py exercise=log_partition bugs=1 kind=idea ta=0.1 bug=Adds the log-sum-exp of each token's emissions to that of the transitions, as if the factors were independent.
def log_partition(emissions, transitions):
    T = emissions.shape[0]
    from_emissions = torch.logsumexp(emissions, dim=1).sum()  # BUG
    from_transitions = (T - 1) * torch.logsumexp(transitions.flatten(), dim=0)  # BUG
    return from_emissions + from_transitions  # BUG
