# module=window.py exercise=count_invalid bugs=1 kind=slip ta=0.65 bug=There is no break after a violation, so violations are counted rather than sequences.
def count_invalid(sequences):
    bad = 0
    for seq in sequences:
        before = "O"
        for label in seq:
            if label[0] == "I" and before[2:] != label[2:]:
                bad += 1  # BUG
            before = label  # BUG
    return bad
