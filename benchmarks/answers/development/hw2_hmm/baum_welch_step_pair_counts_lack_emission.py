# module=untagged.py exercise=baum_welch_step bugs=1 kind=slip ta=0.75 bug=The expected transition counts leave out the emission of the second word.
def _backward(hmm, ids):
    beta = np.zeros((len(ids), len(hmm.tags)))
    beta[-1] = hmm.log_stop
    for t in reversed(range(len(ids) - 1)):
        beta[t] = log_sum_exp(hmm.log_trans + hmm.log_emit[:, ids[t + 1]] + beta[t + 1], axis=1)
    return beta


def baum_welch_step(hmm, sentences):
    L, V = hmm.log_emit.shape
    c_start, c_stop = np.zeros(L), np.zeros(L)
    c_trans, c_emit = np.zeros((L, L)), np.zeros((L, V))
    # E step
    for sent in sentences:
        ids = [hmm.word_index.get(w, V - 1) for w in sent]
        alpha, logp = value_recursion(hmm, sent, log_sum_exp)
        beta = _backward(hmm, ids)
        gamma = np.exp(alpha + beta - logp)
        c_start += gamma[0]
        c_stop += gamma[-1]
        for t, v in enumerate(ids):
            c_emit[:, v] += gamma[t]
        for t in range(len(ids) - 1):
            c_trans += np.exp(alpha[t][:, None] + hmm.log_trans + beta[t + 1] - logp)  # BUG
    # M step
    out = c_trans.sum(axis=1) + c_stop
    with np.errstate(divide="ignore"):
        return HMM(
            list(hmm.tags),
            list(hmm.words),
            np.log(c_start / c_start.sum()),
            np.log(c_trans / out[:, None]),
            np.log(c_stop / out),
            np.log(c_emit / c_emit.sum(axis=1, keepdims=True)),
        )
