# module=analysis.py exercise=forbidden_transitions bugs=1 kind=slip ta=0.8 bug=the steps are sorted with the lowest score first
from bio import is_valid_transition

def forbidden_transitions(transitions, labels):
    steps = [
        (a, b, transitions[i, j].item())
        for i, a in enumerate(labels)
        for j, b in enumerate(labels)
        if not is_valid_transition(a, b)
    ]
    return sorted(steps, key=lambda step: step[2])  # BUG
