# module=bio.py exercise=bio_decode bugs=1 kind=slip ta=0.7 bug=a span that runs to the end of the sentence is never closed
def bio_decode(labels):
    found = []
    current, begin = None, 0
    for pos, lab in enumerate(labels):
        if current is not None and lab != "I-" + current:
            found.append((current, begin, pos))
            current = None
        if lab.startswith("B-"):
            current, begin = lab[2:], pos  # BUG
    return found  # BUG
