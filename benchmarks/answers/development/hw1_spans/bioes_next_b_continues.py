# module=schemes.py exercise=bio_to_bioes bugs=1 kind=slip ta=0.75 bug=a following B- label of the same type counts as continuing the span
def bio_to_bioes(labels):
    if not is_valid_sequence(labels):
        raise ValueError("not valid BIO")
    new = []
    for cur, nxt in zip(labels, labels[1:] + ["O"]):
        goes_on = nxt[2:] == cur[2:]  # BUG
        if cur == "O" or goes_on:
            new.append(cur)
        elif cur[0] == "B":
            new.append("S" + cur[1:])
        else:
            new.append("E" + cur[1:])
    return new
