# module=connections.py exercise=hmm_to_crf bugs=1 kind=idea ta=0.5 bug=Folds the stop into the transitions into each label, so it is paid at every step and never for a one-word sentence.
def hmm_to_crf(log_start, log_trans, log_stop, log_emit, words):
    emissions = log_emit[:, words].t().clone()
    emissions[0] = emissions[0] + log_start
    transitions = log_trans + log_stop.unsqueeze(0)  # BUG
    return emissions, transitions
