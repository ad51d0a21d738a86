# module=bio.py exercise=bio_encode bugs=1 kind=slip bug=the markers of a merge are still there
def bio_encode(spans, seq_len):
    out = ["O"] * seq_len
    for name, left, right in spans:
        if left < 0 or right > seq_len or left >= right:
            raise ValueError("bad span")
        for i in range(left, right):
            if out[i] != "O":
                raise ValueError("overlap")
<<<<<<< HEAD  # BUG
            out[i] = ("B-" if i == left else "I-") + name
=======  # BUG
            out[i] = "I-" + name if i > left else "B-" + name
>>>>>>> laptop  # BUG
    return out
