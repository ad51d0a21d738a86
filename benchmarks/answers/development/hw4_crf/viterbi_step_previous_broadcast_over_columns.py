# module=crf.py exercise=viterbi_step bugs=1 kind=slip ta=0.6 bug=The previous scores are broadcast along the to axis instead of the from axis.
def viterbi_step(previous, transitions, emission):
    best, pointers = (previous + transitions).max(dim=0)  # BUG
    return best + emission, pointers
