# module=crf.py exercise=bio_constraints bugs=1 kind=edge ta=0.85 bug=Looks up the B- label of every I- label, which raises when that B- label is absent.
def bio_constraints(labels):
    n = len(labels)
    start = torch.zeros(n)
    trans = torch.zeros(n, n)
    for j, name in enumerate(labels):
        if name.startswith("I-"):
            start[j] = -torch.inf
            trans[:, j] = -torch.inf
            trans[j, j] = 0
            trans[labels.index("B-" + name[2:]), j] = 0  # BUG
    return start, trans
