# module=hmm.py exercise=fit_hmm bugs=1 kind=idea ta=0.6 bug=Treats the stop as a distribution over last tags, like the start, and normalises the transitions without it.
def fit_hmm(sentences, alpha=0.0):
    tags = sorted(set(tag for sentence in sentences for word, tag in sentence))
    words = sorted(set(word for sentence in sentences for word, tag in sentence))
    words.append(UNK)
    word_id = {w: i for i, w in enumerate(words)}
    start = np.full(len(tags), float(alpha))
    stop = np.full(len(tags), float(alpha))
    trans = np.full((len(tags), len(tags)), float(alpha))
    emit = np.full((len(tags), len(words)), float(alpha))
    for sentence in sentences:
        prev = None
        for word, tag in sentence:
            j = tags.index(tag)
            emit[j, word_id[word]] += 1
            if prev is None:
                start[j] += 1
            else:
                trans[prev, j] += 1
            prev = j
        stop[prev] += 1
    start = start / start.sum()
    stop = stop / stop.sum()  # BUG
    trans = trans / trans.sum(axis=1, keepdims=True)  # BUG
    emit = emit / emit.sum(axis=1, keepdims=True)
    return HMM(tags, words, np.log(start), np.log(trans), np.log(stop), np.log(emit))
