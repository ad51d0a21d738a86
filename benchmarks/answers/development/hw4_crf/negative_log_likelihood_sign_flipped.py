# module=crf.py exercise=negative_log_likelihood bugs=1 kind=slip ta=0.6 bug=Returns the log-likelihood rather than its negative.
def negative_log_likelihood(emissions, transitions, tags):
    gold = crf_score(emissions, transitions, tags)
    log_z = log_partition(emissions, transitions)
    return gold - log_z  # BUG
