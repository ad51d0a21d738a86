# module=crf.py exercise=marginals bugs=1 kind=partial ta=0.45 bug=adds the two tables and stops, without normalising or leaving log space
def marginals(emissions, transitions):
    alpha = forward_table(emissions, transitions)
    beta = backward_table(emissions, transitions)
    log_z = log_partition(emissions, transitions)
    unnormalised = alpha + beta
    return unnormalised  # BUG
