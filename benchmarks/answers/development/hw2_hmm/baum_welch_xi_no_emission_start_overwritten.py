# module=untagged.py exercise=baum_welch_step bugs=2 kind=slip ta=0.6 bug=xi leaves out the next word's emission, and each sentence overwrites the start counts
def baum_welch_step(hmm, sentences):
    L = len(hmm.tags)
    c_start = np.zeros(L)
    c_next = np.zeros((L, L + 1))
    c_emit = np.zeros(hmm.log_emit.shape)
    for sent in sentences:
        x = [hmm.word_index.get(w, hmm.word_index[UNK]) for w in sent]
        a, logp = value_recursion(hmm, sent, log_sum_exp)
        b = np.empty_like(a)
        b[-1] = hmm.log_stop
        for t in range(len(x) - 2, -1, -1):
            b[t] = log_sum_exp(hmm.log_trans + hmm.log_emit[:, x[t + 1]] + b[t + 1], axis=1)
            xi = a[t][:, None] + hmm.log_trans + b[t + 1] - logp  # BUG
            c_next[:, :L] += np.exp(xi)
        g = np.exp(a + b - logp)
        c_start = g[0]  # BUG
        c_next[:, L] += g[-1]
        for t, v in enumerate(x):
            c_emit[:, v] += g[t]

    def logs(c):
        with np.errstate(divide="ignore"):
            return np.log(c / c.sum(axis=-1, keepdims=True))

    nxt = logs(c_next)
    return HMM(hmm.tags, hmm.words, logs(c_start), nxt[:, :L], nxt[:, L], logs(c_emit))
