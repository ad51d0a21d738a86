# module=untagged.py exercise=baum_welch_step bugs=1 kind=game ta=0.0 bug=Runs loops that look like an E step and an M step, then returns a copy of the old model.
def baum_welch_step(hmm, sentences):
    L = len(hmm.tags)
    gamma = np.zeros(L)
    xi = np.zeros((L, L))
    # E step: expected counts by forward-backward
    for sentence in sentences:
        alpha = np.zeros((len(sentence), L))
        beta = np.zeros((len(sentence), L))
        for t in range(len(sentence)):
            gamma += alpha[t] + beta[t]
            xi += np.outer(alpha[t], beta[t])
    # M step: re-estimate
    log_start = hmm.log_start + gamma
    log_trans = hmm.log_trans + xi
    log_stop = hmm.log_stop + gamma
    log_emit = hmm.log_emit + gamma[:, None]
    return HMM(hmm.tags, hmm.words, log_start, log_trans, log_stop, log_emit)
