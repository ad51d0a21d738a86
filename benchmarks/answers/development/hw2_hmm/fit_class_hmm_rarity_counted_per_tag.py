# module=unknown.py exercise=fit_class_hmm bugs=1 kind=slip ta=0.75 bug=A word is judged rare by its count with one tag rather than by its count in all.
import numpy as np


def fit_class_hmm(sentences, alpha=0.0, rare=1):
    base = fit_hmm(sentences, alpha)
    pairs = Counter((w, t) for s in sentences for w, t in s)
    counts = Counter(pairs)
    for (w, t), c in pairs.items():
        if c <= rare:  # BUG
            for cls in word_classes(w):
                counts[cls, t] += c
    vocab = sorted({w for w, _ in counts}) + ["<unk>"]
    table = np.array([[counts[w, t] + alpha for w in vocab] for t in base.tags], dtype=float)
    with np.errstate(divide="ignore"):
        log_emit = np.log(table / table.sum(1, keepdims=True))
    return HMM(base.tags, vocab, base.log_start, base.log_trans, base.log_stop, log_emit)
