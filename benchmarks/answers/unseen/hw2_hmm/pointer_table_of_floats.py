# module=hmm.py exercise=viterbi bugs=1 kind=slip ta=0.75 bug=The back-pointer table is a float array, so its entries cannot be used as indices on sentences of two or more words.
def viterbi(hmm, words):
    T = len(words)
    N = len(hmm.tags)
    V = np.zeros((T, N))
    bp = np.zeros((T, N))  # BUG
    for t in range(T):
        o = hmm.word_index[words[t]] if words[t] in hmm.word_index else hmm.word_index[UNK]
        for s in range(N):
            if t == 0:
                V[t, s] = hmm.log_start[s] + hmm.log_emit[s, o]
                continue
            options = V[t - 1] + hmm.log_trans[:, s]
            bp[t, s] = np.argmax(options)
            V[t, s] = np.max(options) + hmm.log_emit[s, o]
    last = V[T - 1] + hmm.log_stop
    best_path = [np.argmax(last)]
    for t in range(T - 1, 0, -1):
        best_path = [bp[t, best_path[0]]] + best_path
    return [hmm.tags[s] for s in best_path], float(np.max(last))
