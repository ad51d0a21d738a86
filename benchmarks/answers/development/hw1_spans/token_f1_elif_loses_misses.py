# module=metrics.py exercise=token_f1 bugs=1 kind=slip ta=0.7 bug=a token with the wrong entity label counts as a false positive but not as a false negative
def token_f1(gold, pred):
    token_accuracy(gold, pred)  # raises if the shapes differ
    tp = fp = fn = 0
    for gs, ps in zip(gold, pred):
        for g, p in zip(gs, ps):
            if g == p:
                tp += g != "O"
                continue
            if p != "O":
                fp += 1
            elif g != "O":  # BUG
                fn += 1
    if tp == 0:
        return 0.0, 0.0, 0.0
    prec, rec = tp / (tp + fp), tp / (tp + fn)
    return prec, rec, 2 * prec * rec / (prec + rec)
