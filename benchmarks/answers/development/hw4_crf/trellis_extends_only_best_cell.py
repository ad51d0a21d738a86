# module=crf.py exercise=viterbi_trellis bugs=1 kind=idea ta=0.3 bug=every cell extends the single best cell of the row before
def viterbi_trellis(emissions, transitions):
    rows = [emissions[0]]
    for e in emissions[1:]:
        leader = rows[-1].argmax()  # BUG
        rows.append(rows[-1][leader] + transitions[leader] + e)  # BUG
    return torch.stack(rows)
