# module=bio.py exercise=bio_decode bugs=1 kind=slip ta=0.6 bug=The open type is not cleared when an O or stray label closes a span, so the span is emitted again with later ends.
def bio_decode(labels):
    found = []
    cur, begin = None, 0
    for pos, lab in enumerate(labels):
        if lab.startswith("B-"):
            if cur is not None:
                found.append((cur, begin, pos))
            cur, begin = lab[2:], pos
        elif cur is not None and lab != "I-" + cur:
            found.append((cur, begin, pos))  # BUG
    if cur is not None:  # BUG
        found.append((cur, begin, len(labels)))
    return found
