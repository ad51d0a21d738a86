# module=bio.py exercise=bio_encode bugs=1 kind=partial ta=0.55 bug=none of the ValueError checks was written
def bio_encode(spans, seq_len):
    labels = ["O"] * seq_len
    for typ, start, end in spans:  # BUG
        labels[start] = "B-" + typ  # BUG
        for i in range(start + 1, end):
            labels[i] = "I-" + typ
    return labels
