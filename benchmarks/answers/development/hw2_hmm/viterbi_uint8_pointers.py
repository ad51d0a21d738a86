# module=hmm.py exercise=viterbi bugs=1 kind=edge ta=0.9 bug=back-pointers are stored as uint8, which wraps with more than 256 tags
def viterbi(hmm, words):
    obs = [hmm.word_index.get(w, hmm.word_index[UNK]) for w in words]
    psi = np.zeros((len(obs), len(hmm.tags)), dtype=np.uint8)  # BUG
    delta = hmm.log_start + hmm.log_emit[:, obs[0]]
    for t in range(1, len(obs)):
        cand = delta[:, None] + hmm.log_trans
        psi[t] = cand.argmax(0)
        delta = cand.max(0) + hmm.log_emit[:, obs[t]]
    delta = delta + hmm.log_stop
    q = [int(delta.argmax())]
    for t in range(len(obs) - 1, 0, -1):
        q.append(int(psi[t, q[-1]]))
    return [hmm.tags[i] for i in reversed(q)], float(delta.max())
