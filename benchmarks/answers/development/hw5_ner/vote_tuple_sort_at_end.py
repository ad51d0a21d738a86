# module=weak.py exercise=vote bugs=1 kind=slip ta=0.85 bug=the kept spans are sorted by type rather than from left to right
def vote(proposals, min_votes=1):
    tally = Counter()
    for spans in proposals:
        tally.update(spans)
    ranked = sorted((-n, s - e, s, t, e) for (t, s, e), n in tally.items() if n >= min_votes)
    taken, kept = set(), []
    for _, _, s, t, e in ranked:
        if taken.isdisjoint(range(s, e)):
            taken.update(range(s, e))
            kept.append((t, s, e))
    return sorted(kept)  # BUG
