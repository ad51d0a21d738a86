# module=active.py exercise=token_entropy bugs=1 kind=idea bug=a softmax of the emissions stands in for the marginals
def token_entropy(emissions, transitions):
    log_p = torch.log_softmax(emissions.detach(), dim=1)  # BUG
    per_word = -(log_p.exp() * log_p).sum(1)
    return float(per_word.mean())
