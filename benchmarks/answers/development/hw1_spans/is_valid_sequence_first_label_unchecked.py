# module=bio.py exercise=is_valid_sequence bugs=1 kind=slip ta=0.65 bug=Only neighbouring pairs are checked, so an I- label on the first token passes.
def is_valid_sequence(labels):
    return all(is_valid_transition(a, b) for a, b in zip(labels, labels[1:]))  # BUG
