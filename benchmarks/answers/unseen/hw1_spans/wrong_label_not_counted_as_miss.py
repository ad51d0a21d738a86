# module=metrics.py exercise=token_f1 bugs=1 kind=slip ta=0.7 bug=An elif counts a wrong non-O label only as a false positive, never also as a false negative.
def token_f1(gold, pred):
    if len(gold) != len(pred):
        raise ValueError("different number of sentences")
    TP = FP = FN = 0
    for gold_sent, pred_sent in zip(gold, pred):
        if len(gold_sent) != len(pred_sent):
            raise ValueError("different sentence length")
        for g, p in zip(gold_sent, pred_sent):
            if g == p:
                if g != "O":
                    TP += 1
            else:
                if p != "O":
                    FP += 1
                elif g != "O":  # BUG
                    FN += 1
    if TP == 0:
        return 0.0, 0.0, 0.0
    precision = TP / (TP + FP)
    recall = TP / (TP + FN)
    return precision, recall, 2 * precision * recall / (precision + recall)
