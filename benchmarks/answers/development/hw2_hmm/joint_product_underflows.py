# module=hmm.py exercise=log_joint bugs=1 kind=edge ta=0.7 bug=multiplies probabilities and takes the log last, so long sentences underflow to -inf
def log_joint(hmm, words, tags):
    y = [hmm.tag_index[t] for t in tags]
    x = [hmm.word_index[w if w in hmm.word_index else UNK] for w in words]
    factors = [hmm.log_start[y[0]], hmm.log_stop[y[-1]]]
    factors += [hmm.log_emit[j, v] for j, v in zip(y, x)]
    factors += [hmm.log_trans[i, j] for i, j in zip(y, y[1:])]
    probability = np.prod(np.exp(factors))  # BUG
    return float(np.log(probability))  # BUG
