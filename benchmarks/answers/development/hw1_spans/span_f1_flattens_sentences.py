# module=metrics.py exercise=span_f1 bugs=1 kind=edge ta=0.85 bug=sentences are joined before decoding, so a stray I- at the start of one continues the last entity of the one before
def span_f1(gold, pred):
    if len(gold) != len(pred):
        raise ValueError("different number of sentences")
    flat_gold, flat_pred = [], []
    for g, p in zip(gold, pred):
        if len(g) != len(p):
            raise ValueError("different sentence length")
        flat_gold.extend(g)  # BUG
        flat_pred.extend(p)  # BUG
    truth = set(bio_decode(flat_gold))
    guess = set(bio_decode(flat_pred))
    both = len(truth.intersection(guess))
    if both == 0:
        return (0.0, 0.0, 0.0)
    return (both / len(guess), both / len(truth), 2 * both / (len(guess) + len(truth)))
