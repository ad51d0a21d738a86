# module=bio.py exercise=bio_decode bugs=1 kind=idea ta=0.3 bug=Groups runs of one type and ignores the prefixes, so touching spans merge and stray labels become spans.
from itertools import groupby


def bio_decode(labels):
    out = []
    pos = 0
    for kind, run in groupby(labels, key=lambda x: x[2:]):  # BUG
        n = len(list(run))
        if kind:  # BUG
            out.append((kind, pos, pos + n))  # BUG
        pos += n
    return out
