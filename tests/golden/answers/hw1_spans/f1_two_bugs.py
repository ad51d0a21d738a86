# module=metrics.py exercise=span_f1 bugs=2 kind=slip bug=precision and recall are exchanged, and F1 lacks its factor 2
def span_f1(gold, pred):
    if [len(s) for s in gold] != [len(s) for s in pred]:
        raise ValueError("lengths differ")
    true = {(n, span) for n, s in enumerate(gold) for span in bio_decode(s)}
    guessed = {(n, span) for n, s in enumerate(pred) for span in bio_decode(s)}
    both = len(true & guessed)
    if both == 0:
        return 0.0, 0.0, 0.0
    r, p = both / len(guessed), both / len(true)  # BUG
    f = p * r / (p + r)  # BUG
    return p, r, f
