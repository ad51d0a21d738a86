# module=bio.py exercise=bio_decode bugs=1 kind=idea ta=0.3 bug=spans are taken to be runs of one type, which merges touching entities and ignores B- against I-
from itertools import groupby

def bio_decode(labels):
    spans = []
    i = 0
    for kind, run in groupby(labels, key=lambda lab: lab[2:]):  # BUG
        n = len(list(run))
        if kind:  # BUG
            spans.append((kind, i, i + n))  # BUG
        i += n
    return spans
