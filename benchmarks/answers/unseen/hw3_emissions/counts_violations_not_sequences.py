# module=window.py exercise=count_invalid bugs=1 kind=slip ta=0.6 bug=Has no break after a violation, so it counts broken labels instead of broken sequences.
def count_invalid(sequences):
    bad = 0
    for seq in sequences:
        prev = "O"
        for lab in seq:
            if lab[:2] == "I-" and prev not in ("B-" + lab[2:], lab):
                bad += 1  # BUG
            prev = lab  # BUG
    return bad
