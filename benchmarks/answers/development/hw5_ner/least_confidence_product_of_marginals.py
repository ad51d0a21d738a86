# module=active.py exercise=least_confidence bugs=1 kind=idea ta=0.35 bug=Takes the best path's probability to be the product of its labels' marginals.
def least_confidence(emissions, transitions):
    with torch.no_grad():
        path, score = viterbi(emissions, transitions)
        probs = marginals(emissions, transitions)  # BUG
        confidence = math.prod(probs[t, y].item() for t, y in enumerate(path))  # BUG
    return 1.0 - confidence
