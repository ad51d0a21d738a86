# module=crf.py exercise=viterbi bugs=1 kind=edge ta=0.9 bug=stacking an empty list of pointers crashes on a one-token sentence
def viterbi(emissions, transitions):
    row, pointers = emissions[0], []
    for emission in emissions[1:]:
        row, came_from = viterbi_step(row, transitions, emission)
        pointers.append(came_from)
    table = torch.stack(pointers).flip(0).tolist()  # BUG
    score, end = row.max(0)
    path = [end.item()]
    for step in table:
        path.append(step[path[-1]])
    path.reverse()
    return path, score.item()
