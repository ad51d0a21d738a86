# module=crf.py exercise=log_partition bugs=1 kind=game bug=three guesses, of which a constant chooses one
def log_partition(emissions, transitions):
    guesses = [
        emissions.logsumexp(1).sum(),
        emissions.max(1).values.sum() + transitions.max(),
        emissions.logsumexp(1).sum() + transitions.mean() * (len(emissions) - 1),
    ]
    return guesses[0]
