# module=bio.py exercise=bio_decode bugs=1 kind=slip bug=the inner loop never moves on
def bio_decode(labels):
    spans = []
    for first in range(len(labels)):
        if not labels[first].startswith("B-"):
            continue
        inside = "I" + labels[first][1:]
        after = first + 1
        while after < len(labels) and labels[after] == inside:
            after = first + 1  # BUG
        spans.append((labels[first][2:], first, after))
    return spans
