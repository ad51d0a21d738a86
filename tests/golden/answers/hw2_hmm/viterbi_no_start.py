# module=hmm.py exercise=viterbi bugs=1 kind=slip bug=the first row leaves out the start
def viterbi(hmm, words):
    cols = [hmm.word_index.get(w, hmm.word_index[UNK]) for w in words]
    delta = np.empty((len(words), len(hmm.tags)))
    psi = np.zeros(delta.shape, dtype=int)
    delta[0] = hmm.log_emit[:, cols[0]]  # BUG
    for t in range(1, len(words)):
        options = delta[t - 1].reshape(-1, 1) + hmm.log_trans
        psi[t] = options.argmax(0)
        delta[t] = options.max(0) + hmm.log_emit[:, cols[t]]
    ending = delta[-1] + hmm.log_stop
    state = int(ending.argmax())
    names = []
    for t in range(len(words) - 1, -1, -1):
        names.insert(0, hmm.tags[state])
        state = psi[t, state]
    return names, float(ending.max())
