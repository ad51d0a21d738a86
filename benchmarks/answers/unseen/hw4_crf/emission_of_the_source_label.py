# module=crf.py exercise=viterbi_step bugs=1 kind=slip ta=0.6 bug=Broadcasts the emission along the from axis, so it is added for the previous label.
def viterbi_step(previous, transitions, emission):
    table = previous.unsqueeze(1) + transitions + emission.unsqueeze(1)  # BUG
    best = torch.max(table, dim=0)
    return best.values, best.indices
