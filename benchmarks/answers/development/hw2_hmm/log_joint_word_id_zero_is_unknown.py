# module=hmm.py exercise=log_joint bugs=1 kind=edge ta=0.85 bug=Looking a word up with `or` turns the word with index 0 into <unk>.
def log_joint(hmm, words, tags):
    y = [hmm.tag_index[t] for t in tags]
    x = [hmm.word_index.get(w) or hmm.word_index[UNK] for w in words]  # BUG
    lp = hmm.log_start[y[0]] + hmm.log_stop[y[-1]]
    lp += sum(hmm.log_emit[j, v] for j, v in zip(y, x))
    lp += sum(hmm.log_trans[i, j] for i, j in zip(y, y[1:]))
    return float(lp)
