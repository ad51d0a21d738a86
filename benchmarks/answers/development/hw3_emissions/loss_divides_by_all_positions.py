# module=tagging.py exercise=masked_loss bugs=1 kind=slip ta=0.65 bug=the mean is over all positions, ignored ones included
def masked_loss(scores: Tensor, labels: Tensor) -> Tensor:
    keep = labels != IGNORE
    logp = scores.log_softmax(dim=-1)
    picked = logp.gather(2, labels.clamp(min=0).unsqueeze(2)).squeeze(2)
    return -(picked * keep).mean()  # BUG
