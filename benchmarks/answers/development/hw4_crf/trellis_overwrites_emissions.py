# module=crf.py exercise=viterbi_trellis bugs=1 kind=slip ta=0.8 bug=the table is the emissions tensor itself, so the argument is overwritten
def viterbi_trellis(emissions, transitions):
    delta = emissions.detach()  # BUG
    for t in range(1, delta.shape[0]):
        delta[t] = viterbi_step(delta[t - 1], transitions.detach(), delta[t])[0]
    return delta
