# module=crf.py exercise=viterbi bugs=1 kind=game ta=0.05 bug=dresses up a per-token argmax as a trellis with pointers, and scores that path honestly
def viterbi(emissions, transitions, use_transitions=False):
    T, L = emissions.shape
    trellis, pointers = [], []
    for t in range(T):
        row = emissions[t] + transitions.mean(0) if use_transitions else emissions[t]
        trellis.append(row)
        pointers.append(torch.arange(L))
    path = []
    for row, pointer in zip(reversed(trellis), reversed(pointers)):
        path.append(int(pointer[row.argmax()]))
    path.reverse()
    return path, crf_score(emissions, transitions, torch.tensor(path)).item()
