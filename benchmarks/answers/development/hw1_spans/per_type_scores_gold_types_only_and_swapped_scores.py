# module=metrics.py exercise=per_type_scores bugs=2 kind=slip ta=0.55 bug=Types that occur only in the predictions are left out, and precision and recall have each other's denominators.
from collections import Counter


def per_type_scores(gold, pred):
    if len(gold) != len(pred) or any(len(a) != len(b) for a, b in zip(gold, pred)):
        raise ValueError("shapes differ")
    n_gold, n_pred, n_hit = Counter(), Counter(), Counter()
    for a, b in zip(gold, pred):
        sa, sb = set(bio_decode(a)), set(bio_decode(b))
        n_gold.update(s[0] for s in sa)
        n_pred.update(s[0] for s in sb)
        n_hit.update(s[0] for s in sa & sb)
    table = {}
    for t in n_gold:  # BUG
        p, r = n_hit[t] / max(n_gold[t], 1), n_hit[t] / max(n_pred[t], 1)  # BUG
        table[t] = (p, r, 2 * p * r / (p + r) if p + r > 0 else 0.0)
    return table
