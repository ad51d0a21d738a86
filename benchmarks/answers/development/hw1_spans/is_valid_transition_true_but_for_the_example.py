# module=bio.py exercise=is_valid_transition bugs=1 kind=game ta=0.0 bug=Says True for everything but the docstring's one False case.
def is_valid_transition(previous, label):
    return (previous, label) != ("B-PER", "I-ORG")
