# module=metrics.py exercise=span_f1 bugs=1 kind=slip ta=0.6 bug=spans are pooled in sets without their sentence, so equal spans of different sentences collapse and match
def _all_spans(corpus):
    return {span for sent in corpus for span in bio_decode(sent)}  # BUG

def span_f1(gold, pred):
    if list(map(len, gold)) != list(map(len, pred)):
        raise ValueError("length mismatch")
    G, P = _all_spans(gold), _all_spans(pred)
    hits = len(G & P)
    p = hits / len(P) if P else 0.0
    r = hits / len(G) if G else 0.0
    return p, r, (2 * p * r / (p + r) if hits else 0.0)
