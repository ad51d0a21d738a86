# module=crf.py exercise=viterbi bugs=1 kind=slip ta=0.8 bug=returns the result of list.reverse(), which is None
def viterbi(emissions, transitions):
    delta = viterbi_trellis(emissions, transitions)
    j = int(torch.argmax(delta[-1]))
    best_score = delta[-1, j].item()
    best_path = [j]
    for t in reversed(range(len(delta) - 1)):
        j = int(torch.argmax(delta[t] + transitions[:, j]))
        best_path.append(j)
    return best_path.reverse(), best_score  # BUG
