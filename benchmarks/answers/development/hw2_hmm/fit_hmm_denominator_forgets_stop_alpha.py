# module=hmm.py exercise=fit_hmm bugs=1 kind=slip ta=0.85 bug=The denominator for what follows a tag adds alpha L times rather than L + 1 times.
from collections import Counter


def fit_hmm(sentences, alpha=0.0):
    tag_count, first, last, bigram, emitted = Counter(), Counter(), Counter(), Counter(), Counter()
    for s in sentences:
        ts = [t for _, t in s]
        tag_count.update(ts)
        first[ts[0]] += 1
        last[ts[-1]] += 1
        bigram.update(zip(ts, ts[1:]))
        emitted.update((t, w) for w, t in s)
    tags = sorted(tag_count)
    words = sorted({w for _, w in emitted}) + [UNK]
    L, V = len(tags), len(words)
    start = [(first[t] + alpha) / (len(sentences) + alpha * L) for t in tags]
    trans, stop, emit = [], [], []
    for t in tags:
        denom = tag_count[t] + alpha * L  # BUG
        trans.append([(bigram[t, u] + alpha) / denom for u in tags])
        stop.append((last[t] + alpha) / denom)
        emit.append([(emitted[t, w] + alpha) / (tag_count[t] + alpha * V) for w in words])
    with np.errstate(divide="ignore"):
        return HMM(tags, words, np.log(start), np.log(trans), np.log(stop), np.log(emit))
