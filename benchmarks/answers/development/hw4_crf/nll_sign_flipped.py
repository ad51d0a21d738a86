# module=crf.py exercise=negative_log_likelihood bugs=1 kind=slip ta=0.6 bug=returns the log-likelihood instead of its negative
def negative_log_likelihood(emissions, transitions, tags):
    gold = crf_score(emissions, transitions, tags)
    log_z = log_partition(emissions, transitions)
    return gold - log_z  # BUG
