# module=metrics.py exercise=span_f1 bugs=1 kind=idea bug=it averages the scores of the sentences and does not pool their counts
def span_f1(gold, pred):
    if [len(s) for s in gold] != [len(s) for s in pred]:
        raise ValueError("lengths differ")
    rows = []
    for g, p in zip(gold, pred):
        a, b = set(bio_decode(g)), set(bio_decode(p))
        precision = len(a & b) / len(b) if b else 0.0
        recall = len(a & b) / len(a) if a else 0.0
        f1 = 2 * precision * recall / (precision + recall) if a & b else 0.0
        rows.append((precision, recall, f1))  # BUG
    if not rows:
        return 0.0, 0.0, 0.0
    return tuple(sum(column) / len(rows) for column in zip(*rows))  # BUG
