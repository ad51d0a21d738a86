# module=weak.py exercise=dictionary_spans bugs=1 kind=edge ta=0.85 bug=Only names of up to six words are tried.
def dictionary_spans(words, dictionary):
    spans = []
    i = 0
    while i < len(words):
        for j in range(min(len(words), i + 6), i, -1):  # BUG
            name = " ".join(words[i:j])
            if name in dictionary:
                spans.append((dictionary[name], i, j))
                i = j
                break
        else:
            i += 1
    return spans
