# module=weak.py exercise=vote bugs=1 kind=slip ta=0.8 bug=The overlap test treats ends as inclusive, so a span that only touches a kept one is dropped.
def vote(proposals, min_votes=1):
    tally = Counter(span for found in proposals for span in found)
    ranked = sorted(tally, key=lambda s: (-tally[s], s[1] - s[2], s[1], s[0]))
    kept = []
    for span in ranked:
        if tally[span] < min_votes:
            break
        if all(span[2] < other[1] or other[2] < span[1] for other in kept):  # BUG
            kept.append(span)
    return sorted(kept, key=lambda s: s[1])
