# module=hmm.py exercise=fit_hmm bugs=1 kind=slip ta=0.75 bug=fancy-index += counts a repeated emission or transition only once per sentence
def fit_hmm(sentences: list[Sentence], alpha: float = 0.0) -> HMM:
    tags = sorted({t for s in sentences for _, t in s})
    words = sorted({w for s in sentences for w, _ in s}) + [UNK]
    ti = {t: i for i, t in enumerate(tags)}
    wi = {w: i for i, w in enumerate(words)}
    L = len(tags)
    pi = np.full(L, float(alpha))
    A = np.full((L, L + 1), float(alpha))
    B = np.full((L, len(words)), float(alpha))
    for s in sentences:
        x = [wi[w] for w, _ in s]
        y = [ti[t] for _, t in s]
        pi[y[0]] += 1
        A[y, y[1:] + [L]] += 1  # BUG
        B[y, x] += 1  # BUG
    with np.errstate(divide="ignore"):
        pi, A, B = (np.log(m / m.sum(axis=-1, keepdims=True)) for m in (pi, A, B))
    return HMM(tags, words, pi, A[:, :L], A[:, L], B)
