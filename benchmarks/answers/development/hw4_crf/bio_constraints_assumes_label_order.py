# module=crf.py exercise=bio_constraints bugs=1 kind=idea ta=0.45 bug=Works from positions, assuming O first and then B-, I- pairs, instead of reading the label names.
def bio_constraints(labels):
    n = len(labels)
    start = torch.zeros(n)
    trans = torch.zeros(n, n)
    for j in range(2, n, 2):  # BUG
        start[j] = -torch.inf
        trans[:, j] = -torch.inf
        trans[j, j] = 0
        trans[j - 1, j] = 0  # BUG
    return start, trans
