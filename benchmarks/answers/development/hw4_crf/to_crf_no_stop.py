# module=connections.py exercise=hmm_to_crf bugs=1 kind=partial ta=0.6 bug=the start is folded in, but the stop was never given a place
def hmm_to_crf(log_start, log_trans, log_stop, log_emit, words):
    emissions = log_emit[:, words].t().clone()
    emissions[0] = emissions[0] + log_start  # BUG
    return emissions, log_trans.clone()  # BUG
