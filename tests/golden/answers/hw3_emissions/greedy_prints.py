# module=tagging.py exercise=greedy_decode bugs=1 kind=partial bug=it prints the right result and returns nothing
def greedy_decode(scores, mask):
    result = []
    for b in range(scores.shape[0]):
        result.append(scores[b].argmax(-1)[mask[b]].tolist())
    print(result)  # BUG
