# module=hmm.py exercise=value_recursion bugs=1 kind=slip ta=0.85 bug=The stop is added in place to a view of the last row, so it ends up in the returned trellis.
def value_recursion(hmm, words, combine):
    obs = [hmm.word_index.get(w, hmm.word_index[UNK]) for w in words]
    v = np.empty((len(obs), len(hmm.tags)))
    v[0] = hmm.log_start + hmm.log_emit[:, obs[0]]
    for t in range(1, len(obs)):
        v[t] = combine(v[t - 1][:, None] + hmm.log_trans, axis=0) + hmm.log_emit[:, obs[t]]
    final = v[-1]
    final += hmm.log_stop  # BUG
    return v, float(combine(final))
