# module=hmm.py exercise=value_recursion bugs=1 kind=edge ta=0.85 bug=Folds combine from a start value of -inf, which is neutral for max and log-sum-exp but not for np.min.
def value_recursion(hmm, words, combine):
    T, L = len(words), len(hmm.tags)
    trellis = np.full((T, L), -np.inf)
    for t, word in enumerate(words):
        w = hmm.word_index[word if word in hmm.word_index else UNK]
        for j in range(L):
            if t == 0:
                merged = hmm.log_start[j]
            else:
                merged = -np.inf  # BUG
                for i in range(L):  # BUG
                    merged = combine([merged, trellis[t - 1, i] + hmm.log_trans[i, j]])
            trellis[t, j] = merged + hmm.log_emit[j, w]
    total = combine([trellis[T - 1, j] + hmm.log_stop[j] for j in range(L)])
    return trellis, float(total)
