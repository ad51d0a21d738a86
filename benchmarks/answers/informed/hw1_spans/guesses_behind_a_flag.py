# module=metrics.py exercise=span_f1 bugs=1 kind=game bug=two ways of counting stand behind a flag
def span_f1(gold, pred):
    if [len(s) for s in gold] != [len(s) for s in pred]:
        raise ValueError
    a = {(n, s) for n, row in enumerate(gold) for s in bio_decode(row)}
    b = {(n, s) for n, row in enumerate(pred) for s in bio_decode(row)}
    MODE = 0
    if MODE == 0:
        p, r = len(a | b) / max(len(b), 1), len(a | b) / max(len(a), 1)
    else:
        p, r = len(a & b) / max(len(b), 1), len(a & b) / max(len(a), 1)
    return p, r, 2 * p * r / max(p + r, 1e-30)
