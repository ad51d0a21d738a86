# module=metrics.py exercise=span_f1 bugs=1 kind=idea ta=0.45 bug=Averages precision and recall over sentences instead of pooling the counts.
def _ratio(a, b):
    return a / b if b else 0.0


def span_f1(gold, pred):
    token_accuracy(gold, pred)  # raises on bad lengths
    rows = []
    for g, p in zip(gold, pred):
        g_spans, p_spans = set(bio_decode(g)), set(bio_decode(p))
        if g_spans or p_spans:
            rows.append((len(g_spans & p_spans), len(p_spans), len(g_spans)))
    precision = _ratio(sum(_ratio(h, n) for h, n, _ in rows), len(rows))  # BUG
    recall = _ratio(sum(_ratio(h, n) for h, _, n in rows), len(rows))  # BUG
    return precision, recall, _ratio(2 * precision * recall, precision + recall)
