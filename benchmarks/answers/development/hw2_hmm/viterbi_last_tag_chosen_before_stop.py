# module=hmm.py exercise=viterbi bugs=1 kind=slip ta=0.8 bug=The last tag is chosen before the stop is added.
def viterbi(hmm, words):
    ids = [hmm.word_index.get(w, hmm.word_index[UNK]) for w in words]
    delta = hmm.log_start + hmm.log_emit[:, ids[0]]
    back = []
    for v in ids[1:]:
        cand = delta[:, np.newaxis] + hmm.log_trans
        back.append(cand.argmax(axis=0))
        delta = cand.max(axis=0) + hmm.log_emit[:, v]
    state = int(np.argmax(delta))  # BUG
    score = float(delta[state] + hmm.log_stop[state])
    path = [state]
    while back:
        state = int(back.pop()[state])
        path.append(state)
    return [hmm.tags[s] for s in reversed(path)], score
