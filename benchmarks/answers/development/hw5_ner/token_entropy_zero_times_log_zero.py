# module=active.py exercise=token_entropy bugs=1 kind=edge ta=0.8 bug=A marginal that rounds to 0 gives 0 * log 0, which is NaN.
def token_entropy(emissions, transitions):
    p = marginals(emissions.detach(), transitions.detach())
    per_word = -(p * p.log()).sum(dim=1)  # BUG
    return per_word.mean().item()
