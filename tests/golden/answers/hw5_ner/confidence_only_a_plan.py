# module=active.py exercise=least_confidence bugs=1 kind=partial bug=one right call, and then dots
def least_confidence(emissions, transitions):
    path, score = viterbi(emissions, transitions)
    log_z = ...  # BUG
    pass  # BUG
