# module=analysis.py exercise=forbidden_transitions bugs=1 kind=slip ta=0.75 bug=Returns the value of list.sort, which is None.
def forbidden_transitions(transitions, labels):
    steps = []
    for i, a in enumerate(labels):
        for j, b in enumerate(labels):
            if b.startswith("I-") and a not in ("B-" + b[2:], b):
                steps.append((a, b, transitions[i, j].item()))
    return steps.sort(key=lambda s: s[2], reverse=True)  # BUG
