# module=hmm.py exercise=fit_hmm bugs=1 kind=idea ta=0.6 bug=the stop is treated as a distribution over last tags, separate from the transitions
def normalise(counts):
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(counts) - np.log(counts.sum(-1, keepdims=True))

def fit_hmm(sentences, alpha=0.0):
    tokens = [tok for sent in sentences for tok in sent]
    tags = sorted(set(t for w, t in tokens))
    vocab = sorted(set(w for w, t in tokens)) + [UNK]
    column = dict(zip(vocab, range(len(vocab))))
    n = len(tags)
    starts, stops = np.zeros(n), np.zeros(n)
    moves, emits = np.zeros((n, n)), np.zeros((n, len(vocab)))
    for w, t in tokens:
        emits[tags.index(t), column[w]] += 1
    for sent in sentences:
        path = [tags.index(t) for w, t in sent]
        starts[path[0]] += 1
        stops[path[-1]] += 1
        for a, b in zip(path, path[1:]):
            moves[a, b] += 1
    log_trans = normalise(moves + alpha)  # BUG
    log_stop = normalise(stops + alpha)  # BUG
    return HMM(tags, vocab, normalise(starts + alpha), log_trans, log_stop, normalise(emits + alpha))
