# module=crf.py exercise=viterbi bugs=1 kind=slip ta=0.65 bug=Walks the pointer rows from first to last during the backtrace.
def viterbi(emissions, transitions):
    row, history = emissions[0], []
    for e in emissions[1:]:
        row, ptr = viterbi_step(row, transitions, e)
        history.append(ptr.tolist())
    path = [row.argmax().item()]
    for ptr in history:  # BUG
        path.append(ptr[path[-1]])
    path.reverse()
    return path, row.max().item()
