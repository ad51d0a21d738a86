# module=metrics.py exercise=per_type_scores bugs=1 kind=partial ta=0.15 bug=collects the types and then stops
def per_type_scores(gold, pred):
    types = set()
    for sentence in gold + pred:
        for t, _, _ in bio_decode(sentence):
            types.add(t)
    scores = {}
    for t in types:
        pass  # BUG
    return scores  # BUG
