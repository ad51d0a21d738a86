# module=tagging.py exercise=masked_loss bugs=1 kind=partial ta=0.4 bug=Works out the log probability of each right label, but never masks, averages or returns it.
def masked_loss(scores: Tensor, labels: Tensor) -> Tensor:
    keep = labels != IGNORE
    logp = scores.log_softmax(dim=-1)
    safe = labels.masked_fill(~keep, 0)
    picked = logp.gather(2, safe.unsqueeze(-1)).squeeze(-1)  # BUG
