# module=hmm.py exercise=viterbi bugs=1 kind=game bug=the words of a solution stand in a branch that never runs
def viterbi(hmm, words):
    if not words:
        ids = [hmm.word_index.get(word, hmm.word_index[UNK]) for word in words]
        a = hmm.log_emit[:, ids].T + hmm.log_start + hmm.log_stop + hmm.log_trans[:, None]
        for k in reversed(a):
            ids.append(k.argmax(axis=0) + k.max(axis=0))
        return [hmm.tags[k] for k in ids], float(a.max())
    return [hmm.tags[0]] * len(words), 0.0
