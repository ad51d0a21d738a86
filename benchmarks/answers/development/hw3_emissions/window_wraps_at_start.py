# module=window.py exercise=window_features bugs=1 kind=slip ta=0.7 bug=the first word's previous word is the last word of the sentence instead of EDGE
def window_features(words, vocabulary):
    V = len(vocabulary)

    def lookup(i):
        try:
            word = words[i]  # BUG
        except IndexError:
            word = EDGE
        return vocabulary.get(word, vocabulary[UNKNOWN])

    return [[lookup(i - 1), V + lookup(i), 2 * V + lookup(i + 1)] for i in range(len(words))]
