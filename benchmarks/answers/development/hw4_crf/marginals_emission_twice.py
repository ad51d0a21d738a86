# module=crf.py exercise=marginals bugs=1 kind=slip ta=0.65 bug=the emission is added again although alpha already holds it
def marginals(emissions, transitions):
    fwd = forward_table(emissions, transitions)
    bwd = backward_table(emissions, transitions)
    return torch.softmax(fwd + emissions + bwd, dim=1)  # BUG
