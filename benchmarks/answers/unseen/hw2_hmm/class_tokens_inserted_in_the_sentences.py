# module=unknown.py exercise=fit_class_hmm bugs=1 kind=idea ta=0.5 bug=Inserts the classes as extra tokens and fits one HMM on that, which corrupts the transitions and stop.
def fit_class_hmm(sentences, alpha=0.0, rare=1):
    freq = Counter(w for s in sentences for w, _ in s)
    expanded = []
    for s in sentences:
        new = []
        for w, t in s:
            new.append((w, t))
            if freq[w] <= rare:
                new.extend((c, t) for c in word_classes(w))
        expanded.append(new)
    return fit_hmm(expanded, alpha)  # BUG
