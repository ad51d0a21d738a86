# module=hmm.py exercise=fit_hmm bugs=2 kind=slip bug=transitions are counted as [to, from], and the start is not smoothed
def fit_hmm(sentences, alpha=0.0):
    tags = sorted({t for s in sentences for _, t in s})
    words = sorted({w for s in sentences for w, _ in s}) + [UNK]
    column = {w: v for v, w in enumerate(words)}
    n = len(tags)
    first = np.zeros(n)  # BUG
    pairs = np.full((n, n), float(alpha))
    last = np.full(n, float(alpha))
    said = np.full((n, len(words)), float(alpha))
    for s in sentences:
        ks = [tags.index(t) for _, t in s]
        first[ks[0]] += 1
        last[ks[-1]] += 1
        for a, b in zip(ks, ks[1:]):
            pairs[b, a] += 1  # BUG
        for (w, _), k in zip(s, ks):
            said[k, column[w]] += 1
    leaving = pairs.sum(1) + last
    with np.errstate(divide="ignore"):
        start = np.log(first / first.sum())
        emit = np.log(said / said.sum(1, keepdims=True))
        return HMM(tags, words, start, np.log(pairs / leaving[:, None]), np.log(last / leaving), emit)
