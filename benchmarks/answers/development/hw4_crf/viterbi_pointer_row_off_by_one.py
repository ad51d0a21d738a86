# module=crf.py exercise=viterbi bugs=1 kind=slip ta=0.7 bug=the backtrace reads the pointers of token t - 1 instead of token t
def viterbi(emissions: Tensor, transitions: Tensor) -> tuple[list[int], float]:
    T, L = emissions.shape
    back = torch.zeros(T, L, dtype=torch.long)
    scores = emissions[0]
    for t in range(1, T):
        scores, back[t] = viterbi_step(scores, transitions, emissions[t])
    path = [0] * T
    path[-1] = scores.argmax().item()
    for t in range(T - 2, -1, -1):
        path[t] = back[t, path[t + 1]].item()  # BUG
    return path, scores.max().item()
