# module=hmm.py exercise=viterbi bugs=1 kind=partial ta=0.55 bug=Fills the trellis and pointers and gets the score, but repeats the last tag instead of tracing back.
def viterbi(hmm, words):
    T = len(words)
    L = len(hmm.tags)
    E = hmm.log_emit[:, [hmm.word_index.get(w, len(hmm.words) - 1) for w in words]].T
    V = np.zeros((T, L))
    ptr = np.zeros((T, L), dtype=int)
    V[0] = hmm.log_start + E[0]
    for t in range(1, T):
        M = V[t - 1].reshape(L, 1) + hmm.log_trans
        V[t] = M.max(0) + E[t]
        ptr[t] = M.argmax(0)
    end = V[-1] + hmm.log_stop
    last = int(end.argmax())
    # TODO finish
    tags = [hmm.tags[last]] * T  # BUG
    return tags, float(end.max())
