# module=hmm.py exercise=viterbi bugs=2 kind=slip ta=0.55 bug=Each step uses the previous word's emission, and the backtraced tags are never reversed.
def viterbi(hmm, words):
    obs = [hmm.word_index.get(w, hmm.word_index[UNK]) for w in words]
    delta = hmm.log_start + hmm.log_emit[:, obs[0]]
    backs = []
    for t in range(len(obs) - 1):
        cand = delta.reshape(-1, 1) + hmm.log_trans
        backs.append(cand.argmax(axis=0))
        delta = cand.max(axis=0) + hmm.log_emit[:, obs[t]]  # BUG
    delta = delta + hmm.log_stop
    state = int(delta.argmax())
    score = float(delta[state])
    names = [hmm.tags[state]]
    while backs:
        state = backs.pop()[state]
        names.append(hmm.tags[state])
    return names, score  # BUG
