# module=metrics.py exercise=token_accuracy bugs=1 kind=idea ta=0.5 bug=sentence accuracies are averaged instead of pooling tokens
def token_accuracy(gold, pred):
    if [len(s) for s in gold] != [len(s) for s in pred]:
        raise ValueError("gold and pred do not line up")
    scores = []
    for g, p in zip(gold, pred):
        if g:
            scores.append(sum(a == b for a, b in zip(g, p)) / len(g))  # BUG
    return sum(scores) / len(scores) if scores else 0.0
