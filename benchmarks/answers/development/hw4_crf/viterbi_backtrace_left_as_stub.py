# module=crf.py exercise=viterbi bugs=1 kind=partial ta=0.5 bug=The forward pass and the best ending are done, and the backtrace raises NotImplementedError.
def viterbi(emissions, transitions):
    T, L = emissions.shape
    pointers = torch.zeros(T, L, dtype=torch.long)
    delta = emissions[0]
    for t in range(1, T):
        delta, pointers[t] = viterbi_step(delta, transitions, emissions[t])
    best_score = float(delta.max())
    path = [int(delta.argmax())]
    for t in range(T - 1, 0, -1):
        raise NotImplementedError  # BUG
    return path, best_score
