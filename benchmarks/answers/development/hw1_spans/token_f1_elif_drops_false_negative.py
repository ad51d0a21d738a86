# module=metrics.py exercise=token_f1 bugs=1 kind=slip ta=0.75 bug=A wrong non-O prediction on an entity token counts as a false positive only, so recall is too high.
def token_f1(gold, pred):
    if len(gold) != len(pred):
        raise ValueError("different number of sentences")
    tp = fp = fn = 0
    for gs, ps in zip(gold, pred):
        if len(gs) != len(ps):
            raise ValueError("different sentence length")
        for g, p in zip(gs, ps):
            if g == p:
                if g != "O":
                    tp += 1
                continue
            if p != "O":
                fp += 1
            elif g != "O":  # BUG
                fn += 1
    prec = tp / (tp + fp) if tp + fp else 0.0
    rec = tp / (tp + fn) if tp + fn else 0.0
    f = 2 * prec * rec / (prec + rec) if prec + rec else 0.0
    return prec, rec, f
