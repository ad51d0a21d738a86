# module=hmm.py exercise=value_recursion bugs=1 kind=slip ta=0.75 bug=the total is always a max, whatever combine is
def value_recursion(hmm, words, combine):
    T, L = len(words), len(hmm.tags)
    v = np.empty((T, L))
    for t, word in enumerate(words):
        k = hmm.word_index.get(word, hmm.word_index[UNK])
        for j in range(L):
            if t == 0:
                before = hmm.log_start[j]
            else:
                before = combine([v[t - 1, i] + hmm.log_trans[i, j] for i in range(L)])
            v[t, j] = before + hmm.log_emit[j, k]
    total = np.max(v[T - 1] + hmm.log_stop)  # BUG
    return v, float(total)
