# module=window.py exercise=count_invalid bugs=1 kind=slip ta=0.65 bug=counts every stray label rather than every sequence that has one
def count_invalid(sequences):
    bad = 0
    for seq in sequences:
        prev = "O"
        for lab in seq:
            if lab.startswith("I-") and prev[2:] != lab[2:]:
                bad += 1  # BUG
            prev = lab  # BUG
    return bad
