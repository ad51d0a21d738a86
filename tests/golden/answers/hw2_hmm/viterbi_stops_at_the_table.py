# module=hmm.py exercise=viterbi bugs=1 kind=partial bug=the table is right, and the stub's last line follows it
def viterbi(hmm, words):
    cols = [hmm.word_index.get(w, hmm.word_index[UNK]) for w in words]
    table = np.zeros((len(words), len(hmm.tags)))
    table[0] = hmm.log_start + hmm.log_emit[:, cols[0]]
    for t in range(1, len(words)):
        for j in range(len(hmm.tags)):
            table[t, j] = np.max(table[t - 1] + hmm.log_trans[:, j]) + hmm.log_emit[j, cols[t]]
    raise NotImplementedError  # BUG
