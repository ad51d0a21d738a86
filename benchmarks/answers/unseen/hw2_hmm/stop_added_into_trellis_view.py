# module=hmm.py exercise=value_recursion bugs=1 kind=slip ta=0.8 bug=Adds the stop in place to a view of the last row, so the returned trellis includes the stop.
def value_recursion(hmm, words, combine):
    ids = [hmm.word_index.get(w, len(hmm.words) - 1) for w in words]
    v = np.empty((len(ids), len(hmm.tags)))
    v[0] = hmm.log_start + hmm.log_emit[:, ids[0]]
    for t in range(1, len(ids)):
        v[t] = combine(v[t - 1][:, None] + hmm.log_trans, axis=0) + hmm.log_emit[:, ids[t]]
    final = v[-1]
    final += hmm.log_stop  # BUG
    return v, float(combine(final))
