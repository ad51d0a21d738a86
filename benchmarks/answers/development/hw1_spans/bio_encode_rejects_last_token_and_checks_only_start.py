# module=bio.py exercise=bio_encode bugs=2 kind=slip ta=0.55 bug=A span that ends at the last token is rejected, and overlap is checked on the first token only.
def bio_encode(spans, seq_len):
    tags = ["O" for _ in range(seq_len)]
    for span in spans:
        ent, s, e = span
        if e <= s:
            raise ValueError("empty span")
        if s < 0 or e >= seq_len:  # BUG
            raise ValueError("span out of range")
        if tags[s] != "O":  # BUG
            raise ValueError("overlapping spans")
        tags[s] = "B-" + ent
        for k in range(s + 1, e):
            tags[k] = "I-" + ent
    return tags
