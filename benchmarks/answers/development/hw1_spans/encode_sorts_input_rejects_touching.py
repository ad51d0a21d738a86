# module=bio.py exercise=bio_encode bugs=2 kind=slip ta=0.6 bug=the caller's list is sorted in place, and spans that touch are rejected as overlapping
def bio_encode(spans, seq_len):
    spans.sort(key=lambda s: s[1])  # BUG
    out = []
    for name, start, end in spans:
        if start < 0 or end > seq_len or start >= end:
            raise ValueError("span out of range")
        if out and start <= len(out):  # BUG
            raise ValueError("spans overlap")
        out += ["O"] * (start - len(out))
        out += [f"B-{name}"] + [f"I-{name}"] * (end - start - 1)
    return out + ["O"] * (seq_len - len(out))
