# module=metrics.py exercise=token_accuracy bugs=1 kind=edge ta=0.9 bug=Guards against no sentences but not against no tokens, so a corpus of empty sentences divides by zero.
def token_accuracy(gold, pred):
    if [len(s) for s in gold] != [len(s) for s in pred]:
        raise ValueError("gold and pred do not line up")
    same = [a == b for g, p in zip(gold, pred) for a, b in zip(g, p)]
    if len(gold) == 0:  # BUG
        return 0.0
    return sum(same) / len(same)
