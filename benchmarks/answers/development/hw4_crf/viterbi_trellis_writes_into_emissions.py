# module=crf.py exercise=viterbi_trellis bugs=1 kind=slip ta=0.8 bug=The table is the emissions tensor itself, detached but not copied, so the argument is overwritten.
def viterbi_trellis(emissions: Tensor, transitions: Tensor) -> Tensor:
    table = emissions.detach()  # BUG
    for t in range(1, table.shape[0]):
        row, _ = viterbi_step(table[t - 1], transitions.detach(), table[t])
        table[t] = row
    return table
