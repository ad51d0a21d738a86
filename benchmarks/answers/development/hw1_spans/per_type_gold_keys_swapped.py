# module=metrics.py exercise=per_type_scores bugs=2 kind=slip ta=0.55 bug=types found only in the prediction are left out, and precision and recall change places
from collections import Counter

def per_type_scores(gold, pred):
    token_accuracy(gold, pred)
    n_gold, n_pred, n_hit = Counter(), Counter(), Counter()
    for g, p in zip(gold, pred):
        gs, ps = set(bio_decode(g)), set(bio_decode(p))
        n_gold.update(s[0] for s in gs)
        n_pred.update(s[0] for s in ps)
        n_hit.update(s[0] for s in gs & ps)
    table = {}
    for t in n_gold:  # BUG
        by_gold = n_hit[t] / max(n_gold[t], 1)
        by_pred = n_hit[t] / max(n_pred[t], 1)
        table[t] = (by_gold, by_pred, 2 * n_hit[t] / (n_gold[t] + n_pred[t]))  # BUG
    return table
