# module=unknown.py exercise=fit_class_hmm bugs=1 kind=idea ta=0.55 bug=the classes are spliced into the sentences as extra tokens, which corrupts the transitions and stops
def fit_class_hmm(sentences, alpha=0.0, rare=1):
    freq = Counter(w for s in sentences for w, _ in s)
    expanded = []
    for s in sentences:
        row = []
        for w, t in s:
            row.append((w, t))
            if freq[w] <= rare:
                row.extend((c, t) for c in word_classes(w))
        expanded.append(row)
    return fit_hmm(expanded, alpha)  # BUG
