# module=weak.py exercise=dictionary_spans bugs=1 kind=idea ta=0.55 bug=places the longest names anywhere in the sentence first, instead of reading from the left
def dictionary_spans(words, dictionary):
    free = [True] * len(words)
    spans = []
    names = sorted((name.split() for name in dictionary), key=len, reverse=True)
    for name in names:  # BUG
        for i in range(len(words) - len(name) + 1):  # BUG
            j = i + len(name)
            if words[i:j] == name and all(free[i:j]):
                free[i:j] = [False] * len(name)
                spans.append((dictionary[" ".join(name)], i, j))
    return sorted(spans, key=lambda s: s[1])
