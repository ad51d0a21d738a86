# module=crf.py exercise=crf_score bugs=1 kind=slip ta=0.7 bug=Collects the terms in torch.tensor, which gives the right value but no gradient.
def crf_score(emissions: Tensor, transitions: Tensor, tags: Tensor) -> Tensor:
    path = tags.tolist()
    terms = [emissions[t][y] for t, y in enumerate(path)]
    terms += [transitions[a][b] for a, b in zip(path, path[1:])]
    return torch.tensor(terms).sum()  # BUG
