# module=crf.py exercise=negative_log_likelihood bugs=1 kind=edge ta=0.65 bug=Exponentiates to a probability and takes its log, which is infinite for a very unlikely path.
def negative_log_likelihood(emissions, transitions, tags):
    gold = crf_score(emissions, transitions, tags)
    log_z = log_partition(emissions, transitions)
    probability = torch.exp(gold - log_z)  # BUG
    return -torch.log(probability)  # BUG
