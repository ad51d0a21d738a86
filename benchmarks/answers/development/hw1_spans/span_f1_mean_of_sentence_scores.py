# module=metrics.py exercise=span_f1 bugs=1 kind=idea ta=0.45 bug=Scores each sentence alone and averages the scores instead of pooling the counts.
def span_f1(gold, pred):
    if len(gold) != len(pred):
        raise ValueError("length mismatch")
    scores = []
    for g, p in zip(gold, pred):
        if len(g) != len(p):
            raise ValueError("length mismatch")
        gs, ps = set(bio_decode(g)), set(bio_decode(p))
        both = len(gs & ps)
        precision = both / len(ps) if ps else 0.0  # BUG
        recall = both / len(gs) if gs else 0.0  # BUG
        f1 = 2 * precision * recall / (precision + recall) if both else 0.0  # BUG
        scores.append((precision, recall, f1))  # BUG
    if not scores:
        return (0.0, 0.0, 0.0)
    return tuple(sum(column) / len(scores) for column in zip(*scores))  # BUG
