# module=tagging.py exercise=masked_loss bugs=1 kind=edge ta=0.85 bug=gives NaN instead of 0 when no position counts
def masked_loss(scores, labels):
    criterion = nn.CrossEntropyLoss(ignore_index=IGNORE)  # BUG
    return criterion(scores.reshape(-1, scores.size(-1)), labels.reshape(-1))
