# module=weak.py exercise=vote bugs=1 kind=slip ta=0.8 bug=The overlap test treats ends as inclusive, so a span that only touches a kept one is dropped.
def vote(proposals, min_votes=1):
    tally = Counter(s for spans in proposals for s in spans)
    ranked = sorted(tally, key=lambda s: (-tally[s], s[1] - s[2], s[1], s[0]))
    kept = []
    for cand in ranked:
        if tally[cand] < min_votes:
            break
        if all(cand[2] < k[1] or cand[1] > k[2] for k in kept):  # BUG
            kept.append(cand)
    return sorted(kept, key=lambda s: s[1])
