# module=analysis.py exercise=forbidden_transitions bugs=1 kind=partial ta=0.45 bug=lists only the steps from O into an I- label, not those between types
def forbidden_transitions(transitions, labels):
    scores = transitions.tolist()
    o = labels.index("O")
    found = []
    for j, label in enumerate(labels):
        if label.startswith("I-"):
            found.append(("O", label, scores[o][j]))  # BUG
    found.sort(key=lambda x: x[2], reverse=True)
    return found
