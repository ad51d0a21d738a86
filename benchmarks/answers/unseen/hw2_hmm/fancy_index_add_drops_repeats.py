# module=hmm.py exercise=fit_hmm bugs=1 kind=slip ta=0.75 bug=Counts with fancy-indexed +=, so a pair that occurs twice in one sentence is counted once.
def fit_hmm(sentences: list[Sentence], alpha: float = 0.0) -> HMM:
    tags = sorted({t for s in sentences for _, t in s})
    words = sorted({w for s in sentences for w, _ in s}) + [UNK]
    ti = {t: i for i, t in enumerate(tags)}
    wi = {w: i for i, w in enumerate(words)}
    L = len(tags)
    start, follow, emit = np.zeros(L), np.zeros((L, L + 1)), np.zeros((L, len(words)))
    for s in sentences:
        y = [ti[t] for _, t in s]
        x = [wi[w] for w, _ in s]
        start[y[0]] += 1
        follow[y, y[1:] + [L]] += 1  # BUG
        emit[y, x] += 1  # BUG

    def log_norm(c):
        c = c + alpha
        with np.errstate(divide="ignore"):
            return np.log(c / c.sum(-1, keepdims=True))

    follow = log_norm(follow)
    return HMM(tags, words, log_norm(start), follow[:, :L], follow[:, L], log_norm(emit))
