# module=metrics.py exercise=token_accuracy bugs=1 kind=edge ta=0.9 bug=Guards against no sentences but not against sentences that are all empty, and divides by zero.
def token_accuracy(gold, pred):
    if list(map(len, gold)) != list(map(len, pred)):
        raise ValueError("gold and pred do not line up")
    if not gold:  # BUG
        return 0.0
    same = [a == b for g, p in zip(gold, pred) for a, b in zip(g, p)]
    return sum(same) / len(same)
