# module=hmm.py exercise=value_recursion bugs=1 kind=slip ta=0.8 bug=Writes hmm.log_transition for hmm.log_trans, which fails for any sentence of two or more words.
def value_recursion(hmm, words, combine):
    T, L = len(words), len(hmm.tags)
    trellis = np.full((T, L), -np.inf)
    for t, word in enumerate(words):
        k = hmm.word_index[word if word in hmm.word_index else UNK]
        for j in range(L):
            if t == 0:
                into = hmm.log_start[j]
            else:
                into = combine([trellis[t - 1, i] + hmm.log_transition[i, j] for i in range(L)])  # BUG
            trellis[t, j] = into + hmm.log_emit[j, k]
    total = combine([trellis[T - 1, j] + hmm.log_stop[j] for j in range(L)])
    return trellis, float(total)
