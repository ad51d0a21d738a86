# module=weak.py exercise=vote bugs=1 kind=partial ta=0.35 bug=counts votes and applies the threshold, but never settles overlaps
def vote(proposals, min_votes=1):
    votes = Counter(span for found in proposals for span in found)
    winners = [span for span, count in votes.items() if count >= min_votes]  # BUG
    return sorted(winners, key=lambda span: span[1])  # BUG
