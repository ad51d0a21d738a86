# module=bio.py exercise=bio_encode bugs=1 kind=edge ta=0.9 bug=a negative start is not rejected and wraps round to the end of the sentence
def bio_encode(spans, seq_len):
    tags = ["O" for _ in range(seq_len)]
    for ent, lo, hi in spans:
        if hi <= lo or hi > seq_len:  # BUG
            raise ValueError(f"bad span {ent} {lo} {hi}")
        for k in range(lo, hi):
            if tags[k] != "O":
                raise ValueError("overlap")
            tags[k] = ("B-" if k == lo else "I-") + ent
    return tags
