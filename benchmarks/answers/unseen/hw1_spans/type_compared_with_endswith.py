# module=bio.py exercise=is_valid_transition bugs=1 kind=edge ta=0.8 bug=Compares types with endswith, so I-TMP may follow B-ARGM-TMP.
def is_valid_transition(previous: str | None, label: str) -> bool:
    if not label.startswith("I-"):
        return True
    if previous in (None, "O"):
        return False
    suffix = label[1:]  # "-PER"
    return previous.endswith(suffix)  # BUG
