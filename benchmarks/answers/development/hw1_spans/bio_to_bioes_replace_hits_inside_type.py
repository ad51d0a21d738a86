# module=schemes.py exercise=bio_to_bioes bugs=1 kind=edge ta=0.9 bug=str.replace also rewrites a B- or I- inside the type name, as in SUB-ORG.
def bio_to_bioes(labels):
    if not is_valid_sequence(labels):
        raise ValueError("not valid BIO")
    res = []
    for lab, nxt in zip(labels, labels[1:] + ["O"]):
        if lab == "O" or nxt.startswith("I-"):
            res.append(lab)
        elif lab.startswith("B-"):
            res.append(lab.replace("B-", "S-"))  # BUG
        else:
            res.append(lab.replace("I-", "E-"))  # BUG
    return res
