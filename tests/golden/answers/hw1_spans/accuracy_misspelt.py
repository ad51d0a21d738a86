# module=metrics.py exercise=token_accuracy bugs=1 kind=slip bug=typo: corect for correct
def token_accuracy(gold, pred):
    if [len(s) for s in gold] != [len(s) for s in pred]:
        raise ValueError("lengths differ")
    correct = 0
    tokens = 0
    for g, p in zip(gold, pred):
        tokens += len(g)
        correct += sum(a == b for a, b in zip(g, p))
    if tokens == 0:
        return 0.0
    return corect / tokens  # BUG
