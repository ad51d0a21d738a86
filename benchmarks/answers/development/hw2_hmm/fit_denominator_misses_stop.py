# module=hmm.py exercise=fit_hmm bugs=1 kind=slip ta=0.8 bug=the smoothing total for what follows a tag has L outcomes instead of L + 1
from collections import Counter

def fit_hmm(sentences, alpha=0.0):
    tag_count = Counter(t for s in sentences for _, t in s)
    emit = Counter(pair for s in sentences for pair in s)
    first = Counter(s[0][1] for s in sentences)
    last = Counter(s[-1][1] for s in sentences)
    bigram = Counter((a[1], b[1]) for s in sentences for a, b in zip(s, s[1:]))
    tags = sorted(tag_count)
    words = sorted({w for w, _ in emit}) + [UNK]
    L, V = len(tags), len(words)

    start = [(first[t] + alpha) / (len(sentences) + alpha * L) for t in tags]
    trans, stop, emits = [], [], []
    for t in tags:
        total = tag_count[t] + alpha * L  # BUG
        trans.append([(bigram[t, u] + alpha) / total for u in tags])
        stop.append((last[t] + alpha) / total)
        emits.append([(emit[w, t] + alpha) / (tag_count[t] + alpha * V) for w in words])
    with np.errstate(divide="ignore"):
        return HMM(tags, words, np.log(start), np.log(trans), np.log(stop), np.log(emits))
