# module=hmm.py exercise=log_joint bugs=1 kind=slip ta=0.8 bug=Uses `or` for the fallback, so the word with index 0 is read as <unk>.
def log_joint(hmm, words, tags):
    unk = hmm.word_index[UNK]
    x = [hmm.word_index.get(w) or unk for w in words]  # BUG
    y = [hmm.tag_index[t] for t in tags]
    total = hmm.log_start[y[0]] + hmm.log_stop[y[-1]]
    total += hmm.log_emit[y, x].sum()
    total += sum(hmm.log_trans[i, j] for i, j in zip(y, y[1:]))
    return float(total)
