# module=bio.py exercise=bio_decode bugs=0 kind=right bug=none: it is a lambda round a fold
from functools import reduce


def _step(spans, item):
    match item[1].partition("-"), spans[-1:]:
        case ("B", _, kind), _:
            spans.append((kind, item[0], item[0] + 1))
        case ("I", _, kind), [(last, start, end)] if (last, end) == (kind, item[0]):
            spans[-1] = (kind, start, end + 1)
    return spans


bio_decode = lambda labels: reduce(_step, enumerate(labels), [])
