# module=hmm.py exercise=fit_hmm bugs=2 kind=slip ta=0.7 bug=The smoothing denominators leave out the stop as an outcome and leave out <unk> as a word.
import math
from collections import Counter


def safe_log(p):
    if p == 0:
        return -math.inf
    return math.log(p)


def fit_hmm(sentences, alpha=0.0):
    first_counts = Counter()
    last_counts = Counter()
    tag_counts = Counter()
    bigram_counts = Counter()
    emit_counts = Counter()
    vocab = set()
    for sentence in sentences:
        first_counts[sentence[0][1]] += 1
        last_counts[sentence[-1][1]] += 1
        for i, (word, tag) in enumerate(sentence):
            vocab.add(word)
            tag_counts[tag] += 1
            emit_counts[tag, word] += 1
            if i > 0:
                bigram_counts[sentence[i - 1][1], tag] += 1

    tags = sorted(tag_counts)
    words = sorted(vocab) + [UNK]
    L = len(tags)
    V = len(vocab)  # BUG

    start, trans, stop, emit = [], [], [], []
    for a in tags:
        start.append(safe_log((first_counts[a] + alpha) / (len(sentences) + L * alpha)))
        total = tag_counts[a] + L * alpha  # BUG
        trans.append([safe_log((bigram_counts[a, b] + alpha) / total) for b in tags])
        stop.append(safe_log((last_counts[a] + alpha) / total))
        emit.append([safe_log((emit_counts[a, w] + alpha) / (tag_counts[a] + V * alpha)) for w in words])
    return HMM(tags, words, np.array(start), np.array(trans), np.array(stop), np.array(emit))
