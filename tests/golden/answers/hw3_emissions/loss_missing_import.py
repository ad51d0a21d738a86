# module=tagging.py exercise=masked_loss bugs=1 kind=slip bug=F is used and never imported
def masked_loss(scores, labels):
    flat = labels.reshape(-1)
    summed = F.cross_entropy(scores.reshape(len(flat), -1), flat, ignore_index=IGNORE, reduction="sum")  # BUG
    return summed / max(int((flat != IGNORE).sum()), 1)
