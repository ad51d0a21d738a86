# module=hmm.py exercise=viterbi bugs=2 kind=slip ta=0.6 bug=unseen words raise KeyError, and the tags come out backwards
def viterbi(hmm, words):
    emit = [hmm.log_emit[:, hmm.word_index[w]] for w in words]  # BUG
    score = hmm.log_start + emit[0]
    history = []
    for e in emit[1:]:
        table = hmm.log_trans + score.reshape(-1, 1)
        history.append(np.argmax(table, axis=0))
        score = np.max(table, axis=0) + e
    score = score + hmm.log_stop
    state = np.argmax(score)
    names = [hmm.tags[state]]
    while history:
        state = history.pop()[state]
        names.append(hmm.tags[state])
    return names, float(np.max(score))  # BUG
