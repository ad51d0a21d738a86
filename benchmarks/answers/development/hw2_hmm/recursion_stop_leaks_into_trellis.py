# module=hmm.py exercise=value_recursion bugs=1 kind=slip ta=0.8 bug=the stop is added in place to a view of the last row, so it ends up in the trellis
def value_recursion(hmm, words, combine):
    ids = [hmm.word_index.get(w, len(hmm.words) - 1) for w in words]
    trellis = hmm.log_emit[:, ids].T.copy()
    trellis[0] += hmm.log_start
    for t in range(1, len(ids)):
        trellis[t] += combine(trellis[t - 1][:, None] + hmm.log_trans, axis=0)
    last = trellis[-1]
    last += hmm.log_stop  # BUG
    return trellis, float(combine(last))
