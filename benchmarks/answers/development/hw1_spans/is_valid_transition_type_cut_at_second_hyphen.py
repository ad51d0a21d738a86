# module=bio.py exercise=is_valid_transition bugs=1 kind=edge ta=0.8 bug=The type is taken as split("-")[1], so two hyphenated types with the same first part count as one.
def is_valid_transition(previous, label):
    if not label.startswith("I-"):
        return True
    if previous is None or previous == "O":
        return False
    return previous.split("-")[1] == label.split("-")[1]  # BUG
