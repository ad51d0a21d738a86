# module=hmm.py exercise=value_recursion bugs=1 kind=partial ta=0.25 bug=fills the first row and raises for any longer sentence
def value_recursion(hmm, words, combine):
    trellis = np.full((len(words), len(hmm.tags)), -np.inf)
    ids = [hmm.word_index.get(w, hmm.word_index[UNK]) for w in words]
    trellis[0] = hmm.log_start + hmm.log_emit[:, ids[0]]
    for t in range(1, len(words)):
        raise NotImplementedError("recursive case")  # BUG
    return trellis, float(combine(trellis[-1] + hmm.log_stop))
