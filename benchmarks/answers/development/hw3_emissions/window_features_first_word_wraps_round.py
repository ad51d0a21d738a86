# module=window.py exercise=window_features bugs=1 kind=slip ta=0.75 bug=The first word's left neighbour is words[-1] instead of EDGE.
def window_features(words, vocabulary):
    V = len(vocabulary)

    def lookup(i):
        try:
            w = words[i]  # BUG
        except IndexError:
            w = EDGE
        return vocabulary.get(w, vocabulary[UNKNOWN])

    return [[lookup(i - 1), V + lookup(i), 2 * V + lookup(i + 1)] for i in range(len(words))]
