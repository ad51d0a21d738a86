# module=metrics.py exercise=span_f1 bugs=1 kind=partial ta=0.45 bug=only precision is worked out; recall and F1 are left at zero
def span_f1(gold, pred):
    if len(gold) != len(pred) or any(len(g) != len(p) for g, p in zip(gold, pred)):
        raise ValueError
    correct = 0
    predicted = 0
    for g, p in zip(gold, pred):
        gold_spans = bio_decode(g)
        for span in bio_decode(p):
            predicted += 1
            if span in gold_spans:
                correct += 1
    precision = correct / predicted if predicted else 0.0
    recall = 0.0  # BUG
    f1 = 0.0  # BUG
    return precision, recall, f1
