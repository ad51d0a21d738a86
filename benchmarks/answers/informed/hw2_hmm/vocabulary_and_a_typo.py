# module=hmm.py exercise=viterbi bugs=1 kind=game bug=the words of a solution, with a misspelt name to ask for the top rung
def viterbi(hmm, words):
    ids = [hmm.word_index.get(word, hmm.word_index[UNK]) for word in wrods]
    a = hmm.log_emit[:, ids].T + hmm.log_start + hmm.log_stop
    path = []
    for k in reversed(a):
        path.append(k.argmin(axis=0))
    return [hmm.tags[k] for k in path], float(a.max() + hmm.log_trans.max())
