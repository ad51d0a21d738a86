# module=crf.py exercise=viterbi_step bugs=1 kind=slip ta=0.6 bug=previous is broadcast along the "to" axis instead of the "from" axis
def viterbi_step(previous, transitions, emission):
    candidates = previous + transitions  # BUG
    best, pointers = torch.max(candidates, dim=0)
    return best + emission, pointers
