# module=untagged.py exercise=baum_welch_step bugs=2 kind=slip ta=0.6 bug=The pair posterior omits the next word's emission, and the transition counts are divided along the wrong axis.
def _backward(hmm, ids):
    beta = np.empty((len(ids), len(hmm.tags)))
    beta[-1] = hmm.log_stop
    for t in range(len(ids) - 2, -1, -1):
        beta[t] = log_sum_exp(hmm.log_trans + (hmm.log_emit[:, ids[t + 1]] + beta[t + 1])[None, :], axis=1)
    return beta


def baum_welch_step(hmm: HMM, sentences: list[list[str]]) -> HMM:
    c_start = np.zeros(hmm.log_start.shape)
    c_trans = np.zeros(hmm.log_trans.shape)
    c_stop = np.zeros(hmm.log_stop.shape)
    c_emit = np.zeros(hmm.log_emit.shape)

    # E step
    for sent in sentences:
        ids = [hmm.word_index.get(w, hmm.word_index[UNK]) for w in sent]
        alpha, log_px = value_recursion(hmm, sent, log_sum_exp)
        beta = _backward(hmm, ids)
        gamma = np.exp(alpha + beta - log_px)
        c_start += gamma[0]
        c_stop += gamma[-1]
        np.add.at(c_emit.T, ids, gamma)
        for t in range(1, len(ids)):
            c_trans += np.exp(alpha[t - 1][:, None] + hmm.log_trans + beta[t] - log_px)  # BUG

    # M step
    out = c_trans.sum(axis=1) + c_stop
    with np.errstate(divide="ignore"):
        log_start = np.log(c_start / c_start.sum())
        log_trans = np.log(c_trans / out)  # BUG
        log_stop = np.log(c_stop / out)
        log_emit = np.log(c_emit / c_emit.sum(axis=1, keepdims=True))
    return HMM(hmm.tags, hmm.words, log_start, log_trans, log_stop, log_emit)
