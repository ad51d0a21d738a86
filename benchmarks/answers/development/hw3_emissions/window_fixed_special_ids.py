# module=window.py exercise=window_features bugs=1 kind=edge ta=0.75 bug=assumes that EDGE is 0 and UNKNOWN is 1, as in the example
def window_features(words, vocabulary):
    size = len(vocabulary)
    ids = [0] + [vocabulary.get(w, 1) for w in words] + [0]  # BUG
    rows = []
    for left, mid, right in zip(ids, ids[1:], ids[2:]):
        rows.append([left, size + mid, size * 2 + right])
    return rows
