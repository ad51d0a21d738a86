# module=untagged.py exercise=posteriors bugs=1 kind=slip ta=0.75 bug=The last backward row is 0 instead of the log stop probabilities.
def posteriors(hmm, words):
    alpha, _ = value_recursion(hmm, words, log_sum_exp)
    emit = hmm.log_emit[:, [hmm.word_index.get(w, hmm.word_index[UNK]) for w in words]].T
    beta = np.zeros_like(alpha)  # BUG
    for t in reversed(range(len(words) - 1)):  # BUG
        beta[t] = log_sum_exp(hmm.log_trans + emit[t + 1] + beta[t + 1], axis=1)
    gamma = alpha + beta
    return np.exp(gamma - log_sum_exp(gamma, axis=1)[:, None])
