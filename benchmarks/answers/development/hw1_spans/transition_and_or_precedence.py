# module=bio.py exercise=is_valid_transition bugs=1 kind=slip ta=0.6 bug=missing brackets let any I- label follow any B- label
def is_valid_transition(previous: str | None, label: str) -> bool:
    if label == "O" or label[0] == "B":
        return True
    elif previous is None:
        return False
    elif previous[0] == "B" or previous[0] == "I" and previous[2:] == label[2:]:  # BUG
        return True
    else:
        return False
