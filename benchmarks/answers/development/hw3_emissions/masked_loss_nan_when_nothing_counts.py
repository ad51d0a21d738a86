# module=tagging.py exercise=masked_loss bugs=1 kind=edge ta=0.85 bug=Gives NaN instead of 0 when every position is ignored.
import torch.nn.functional as F


def masked_loss(scores, labels):
    L = scores.size(-1)
    return F.cross_entropy(scores.reshape(-1, L), labels.reshape(-1), ignore_index=IGNORE)  # BUG
