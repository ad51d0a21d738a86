# module=window.py exercise=window_features bugs=1 kind=slip ta=0.55 bug=Offsets the blocks by the sentence length instead of the vocabulary size.
def window_features(words, vocabulary):
    V = len(words)  # BUG
    ids = [vocabulary.get(w, vocabulary[UNKNOWN]) for w in [EDGE] + words + [EDGE]]
    return [[a, V + b, 2 * V + c] for a, b, c in zip(ids, ids[1:], ids[2:])]
