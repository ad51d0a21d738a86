# module=schemes.py exercise=lenient_decode bugs=1 kind=idea ta=0.5 bug=Adds each stray I- to the strict spans as a one-token span, so a run of stray labels is cut into pieces.
def lenient_decode(labels):
    # strict spans first, then whatever they left out
    spans = bio_decode(labels)
    covered = {i for _, s, e in spans for i in range(s, e)}
    for i, label in enumerate(labels):
        if label != "O" and i not in covered:
            spans.append((label[2:], i, i + 1))  # BUG
    return sorted(spans, key=lambda span: span[1])
