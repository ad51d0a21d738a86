# module=hmm.py exercise=fit_hmm bugs=1 kind=slip ta=0.75 bug=Counting with += on index arrays counts a pair only once in each sentence.
def _log_normalise(c):
    with np.errstate(divide="ignore"):
        return np.log(c / c.sum(axis=-1, keepdims=True))


def fit_hmm(sentences: list[Sentence], alpha: float = 0.0) -> HMM:
    tags = sorted({t for s in sentences for _, t in s})
    words = sorted({w for s in sentences for w, _ in s}) + [UNK]
    t2i = {t: i for i, t in enumerate(tags)}
    w2i = {w: i for i, w in enumerate(words)}
    L = len(tags)
    pi = np.zeros(L) + alpha
    A = np.zeros((L, L + 1)) + alpha  # last column is the stop
    B = np.zeros((L, len(words))) + alpha
    for s in sentences:
        y = [t2i[t] for _, t in s]
        x = [w2i[w] for w, _ in s]
        pi[y[0]] += 1
        A[y, y[1:] + [L]] += 1  # BUG
        B[y, x] += 1  # BUG
    A = _log_normalise(A)
    return HMM(tags, words, _log_normalise(pi), A[:, :L], A[:, L], _log_normalise(B))
