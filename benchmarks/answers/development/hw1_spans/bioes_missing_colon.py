# module=schemes.py exercise=bio_to_bioes bugs=1 kind=slip ta=0.8 bug=a colon is missing after else, so the file does not parse
def bio_to_bioes(labels):
    if not is_valid_sequence(labels):
        raise ValueError(labels)
    out = labels.copy()
    for t, s, e in bio_decode(labels):
        if e - s == 1:
            out[s] = "S-" + t
        else  # BUG
            out[e - 1] = "E-" + t
    return out
