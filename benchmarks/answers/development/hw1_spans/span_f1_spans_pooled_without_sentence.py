# module=metrics.py exercise=span_f1 bugs=1 kind=slip ta=0.65 bug=Spans go into one set without their sentence number, so spans of different sentences match and collapse.
def _all_spans(corpus):
    result = set()
    for n, sent in enumerate(corpus):
        for span in bio_decode(sent):
            result.add(span)  # BUG
    return result


def span_f1(gold, pred):
    token_accuracy(gold, pred)  # raises on unequal lengths
    G, P = _all_spans(gold), _all_spans(pred)
    hits = len(G & P)
    if hits == 0:
        return 0.0, 0.0, 0.0
    p, r = hits / len(P), hits / len(G)
    return p, r, 2 * p * r / (p + r)
