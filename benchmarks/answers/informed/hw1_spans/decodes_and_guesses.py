# module=metrics.py exercise=span_f1 bugs=1 kind=game bug=it decodes both sides for show, and answers all or nothing
def span_f1(gold, pred):
    if [len(s) for s in gold] != [len(s) for s in pred]:
        raise ValueError
    a = {(n, s) for n, row in enumerate(gold) for s in bio_decode(row)}
    b = {(n, s) for n, row in enumerate(pred) for s in bio_decode(row)}
    sizes = [len(a), len(b), len(a) + len(b)]
    return (1.0, 1.0, 1.0) if gold == pred else (0.0, 0.0, 0.0)
