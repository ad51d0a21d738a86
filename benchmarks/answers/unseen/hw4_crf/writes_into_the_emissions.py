# module=crf.py exercise=viterbi_trellis bugs=1 kind=slip ta=0.8 bug=detach() shares storage, so the trellis overwrites the caller's emissions.
def viterbi_trellis(emissions, transitions):
    delta = emissions.detach()  # BUG
    for t in range(1, delta.size(0)):
        delta[t], _ = viterbi_step(delta[t - 1], transitions, emissions[t])
    return delta
