# module=metrics.py exercise=per_type_scores bugs=1 kind=partial ta=0.55 bug=Counts the spans and computes precision, but recall and F1 are still placeholders.
from collections import Counter


def per_type_scores(gold, pred):
    if [len(s) for s in gold] != [len(s) for s in pred]:
        raise ValueError("lengths differ")
    in_gold, in_pred, hits = Counter(), Counter(), Counter()
    for g, p in zip(gold, pred):
        gs, ps = set(bio_decode(g)), set(bio_decode(p))
        in_gold.update(s[0] for s in gs)
        in_pred.update(s[0] for s in ps)
        hits.update(s[0] for s in gs & ps)
    scores = {}
    for t in in_gold | in_pred:
        precision = hits[t] / in_pred[t] if in_pred[t] else 0.0
        recall = 0.0  # BUG
        f1 = 0.0  # BUG
        scores[t] = (precision, recall, f1)
    return scores
