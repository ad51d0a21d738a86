# module=tagging.py exercise=greedy_decode bugs=1 kind=slip ta=0.65 bug=the mask is read as a length, so the first positions are kept instead of the marked ones
def greedy_decode(scores, mask):
    best = scores.argmax(dim=2).tolist()
    decoded = []
    for b, row in enumerate(best):
        decoded.append(row[: int(mask[b].sum())])  # BUG
    return decoded
