# module=unknown.py exercise=fit_class_hmm bugs=1 kind=slip ta=0.75 bug=rarity is judged by the count of the (word, tag) pair, not of the word
import numpy as np

def fit_class_hmm(sentences, alpha=0.0, rare=1):
    base = fit_hmm(sentences, alpha)
    pairs = Counter(token for s in sentences for token in s)
    counts = Counter(pairs)
    for (word, tag), n in pairs.items():
        if n <= rare:  # BUG
            for name in word_classes(word):
                counts[name, tag] += n
    words = sorted({w for w, _ in counts}) + ["<unk>"]
    table = np.array([[counts[w, t] + alpha for w in words] for t in base.tags], dtype=float)
    with np.errstate(divide="ignore"):
        log_emit = np.log(table / table.sum(axis=1, keepdims=True))
    return HMM(base.tags, words, base.log_start, base.log_trans, base.log_stop, log_emit)
