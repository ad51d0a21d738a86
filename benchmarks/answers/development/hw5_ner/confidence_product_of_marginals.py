# module=active.py exercise=least_confidence bugs=1 kind=idea ta=0.35 bug=multiplies each word's top marginal instead of taking the best path's probability
def least_confidence(emissions, transitions):
    with torch.no_grad():
        top = marginals(emissions, transitions).max(dim=1).values  # BUG
    return 1.0 - top.prod().item()
