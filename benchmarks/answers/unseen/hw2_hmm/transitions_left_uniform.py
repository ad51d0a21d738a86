# module=hmm.py exercise=fit_hmm bugs=1 kind=partial ta=0.45 bug=Start and emissions are estimated, but transitions and stop are never counted and stay uniform.
def fit_hmm(sentences, alpha=0.0):
    tags = sorted(set(tag for s in sentences for (word, tag) in s))
    words = sorted(set(word for s in sentences for (word, tag) in s))
    words.append(UNK)
    column = {w: k for k, w in enumerate(words)}
    n = len(tags)

    start = np.zeros(n) + alpha
    emit = np.zeros((n, len(words))) + alpha
    for s in sentences:
        start[tags.index(s[0][1])] += 1
        for word, tag in s:
            emit[tags.index(tag), column[word]] += 1
    start = start / start.sum()
    emit = emit / emit.sum(axis=1)[:, None]

    trans = np.ones((n, n)) / (n + 1)  # BUG
    stop = np.ones(n) / (n + 1)  # BUG
    return HMM(tags, words, np.log(start), np.log(trans), np.log(stop), np.log(emit))
