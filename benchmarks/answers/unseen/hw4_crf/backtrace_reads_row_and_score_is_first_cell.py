# module=crf.py exercise=viterbi bugs=2 kind=slip ta=0.5 bug=The backtrace reads transitions out of the later label instead of into it, and the score is read from row 0.
def viterbi(emissions, transitions):
    delta = viterbi_trellis(emissions, transitions)
    T = delta.shape[0]
    path = [0] * T
    path[T - 1] = int(delta[T - 1].argmax())
    for t in range(T - 2, -1, -1):
        path[t] = int((delta[t] + transitions[path[t + 1]]).argmax())  # BUG
    return path, float(delta[0, path[0]])  # BUG
