# module=hmm.py exercise=fit_hmm bugs=1 kind=partial ta=0.45 bug=starts and emissions are estimated, but transitions and stops are uniform placeholders
def fit_hmm(sentences, alpha=0.0):
    tags = sorted({tag for s in sentences for word, tag in s})
    words = sorted({word for s in sentences for word, tag in s}) + [UNK]
    word_id = {w: i for i, w in enumerate(words)}
    L = len(tags)
    start = np.zeros(L) + alpha
    emit = np.zeros((L, len(words))) + alpha
    for s in sentences:
        start[tags.index(s[0][1])] += 1
        for word, tag in s:
            emit[tags.index(tag), word_id[word]] += 1
    start /= start.sum()
    emit /= emit.sum(axis=1)[:, None]
    trans = np.ones((L, L)) / (L + 1)  # BUG
    stop = np.ones(L) / (L + 1)  # BUG
    return HMM(tags, words, np.log(start), np.log(trans), np.log(stop), np.log(emit))
