# module=crf.py exercise=backward_table bugs=1 kind=idea ta=0.45 bug=takes beta to be the forward table of the reversed sentence, which includes the emission at t
def backward_table(emissions, transitions):
    mirrored = forward_table(emissions.flip(0), transitions.t())  # BUG
    return mirrored.flip(0)
