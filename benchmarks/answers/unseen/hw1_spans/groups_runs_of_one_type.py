# module=bio.py exercise=bio_decode bugs=1 kind=idea ta=0.4 bug=Groups tokens into runs of one type, so touching entities merge and a B- after a stray I- of its type is lost.
from itertools import groupby


def bio_decode(labels: list[str]) -> list[tuple[str, int, int]]:
    spans = []
    for kind, run in groupby(enumerate(labels), key=lambda pair: pair[1][2:]):  # BUG
        run = list(run)
        start, first_label = run[0]
        if first_label.startswith("B-"):
            spans.append((kind, start, start + len(run)))
    return spans
