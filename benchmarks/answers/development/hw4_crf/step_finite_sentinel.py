# module=crf.py exercise=viterbi_step bugs=1 kind=edge ta=0.8 bug=the search starts from -1e9, so an unreachable label scores -1e9 instead of -inf
def viterbi_step(previous, transitions, emission):
    prev, A = previous.tolist(), transitions.tolist()
    scores, pointers = [], []
    for j in range(len(prev)):
        top, arg = -1e9, 0  # BUG
        for i in range(len(prev)):
            if prev[i] + A[i][j] > top:
                top, arg = prev[i] + A[i][j], i
        scores.append(top)
        pointers.append(arg)
    return torch.tensor(scores) + emission, torch.tensor(pointers)
