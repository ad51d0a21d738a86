# module=bio.py exercise=is_valid_sequence bugs=1 kind=slip ta=0.65 bug=the first label is never checked
def is_valid_sequence(labels):
    return all(is_valid_transition(a, b) for a, b in zip(labels, labels[1:]))  # BUG
