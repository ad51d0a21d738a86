# module=baseline.py exercise=most_frequent_tags bugs=1 kind=slip ta=0.75 bug=The tag for <unk> is the commonest over word types rather than over tokens.
def most_frequent_tags(sentences):
    seen = defaultdict(Counter)
    for sent in sentences:
        for w, t in sent:
            seen[w][t] += 1
    best = {w: c.most_common(1)[0][0] for w, c in seen.items()}
    overall = Counter(best.values())  # BUG
    best[UNK] = overall.most_common(1)[0][0]
    return best
