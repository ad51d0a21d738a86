# module=tagging.py exercise=masked_loss bugs=1 kind=slip ta=0.6 bug=Reshapes the scores to (B, L, T) instead of transposing them, which scrambles positions and labels.
def masked_loss(scores, labels):
    B, T, L = scores.shape
    # cross_entropy wants the classes in dimension 1
    logits = scores.reshape(B, L, T)  # BUG
    total = nn.functional.cross_entropy(logits, labels, ignore_index=IGNORE, reduction="sum")
    return total / (labels != IGNORE).sum().clamp(min=1)
