# module=tagging.py exercise=greedy_decode bugs=1 kind=slip ta=0.6 bug=Cuts each row to the number of kept positions rather than selecting them.
def greedy_decode(scores, mask):
    best = scores.argmax(-1)
    result = []
    for b in range(len(best)):
        result.append(best[b, : int(mask[b].sum())].tolist())  # BUG
    return result
