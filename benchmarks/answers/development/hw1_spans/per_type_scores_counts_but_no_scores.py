# module=metrics.py exercise=per_type_scores bugs=1 kind=partial ta=0.45 bug=Counts hits, predictions and gold spans for each type, then stops before turning them into scores.
def per_type_scores(gold, pred):
    if list(map(len, gold)) != list(map(len, pred)):
        raise ValueError("unequal lengths")
    counts = {}  # type -> [hits, predicted, gold]
    for i in range(len(gold)):
        gold_spans = bio_decode(gold[i])
        pred_spans = bio_decode(pred[i])
        for s in gold_spans:
            counts.setdefault(s[0], [0, 0, 0])[2] += 1
        for s in pred_spans:
            counts.setdefault(s[0], [0, 0, 0])[1] += 1
            if s in gold_spans:
                counts[s[0]][0] += 1
    scores = {}
    for t, (h, p, g) in counts.items():
        pass  # BUG
    return scores
