# module=active.py exercise=token_entropy bugs=1 kind=edge ta=0.75 bug=A marginal that rounds to 0 gives 0 * log 0, so the result is NaN.
def token_entropy(emissions, transitions):
    with torch.no_grad():
        p = marginals(emissions, transitions)
        per_word = -(p * torch.log(p)).sum(dim=1)  # BUG
    return per_word.mean().item()
