# module=analysis.py exercise=forbidden_transitions bugs=1 kind=slip ta=0.8 bug=A misspelt variable name raises NameError whenever a step is forbidden.
from bio import is_valid_transition


def forbidden_transitions(transitions, labels):
    forbidden = []
    for i, source in enumerate(labels):
        for j, target in enumerate(labels):
            if not is_valid_transition(source, target):
                forbidden.append((source, target, transition[i, j].item()))  # BUG
    forbidden.sort(key=lambda step: step[2], reverse=True)
    return forbidden
