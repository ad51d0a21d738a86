# module=tagging.py exercise=greedy_decode bugs=1 kind=slip ta=0.75 bug=Writes .tolist without its parentheses, so it returns bound methods.
def greedy_decode(scores, mask):
    best = scores.argmax(dim=-1)
    rows = []
    for b in range(best.shape[0]):
        rows.append(best[b][mask[b]].tolist)  # BUG
    return rows
