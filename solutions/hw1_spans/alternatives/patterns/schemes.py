"""Regular expressions over the prefixes, and a scan from right to left."""

import re
from collections import defaultdict
from itertools import groupby

from bio import bio_encode


def runs(labels):
    """The type and the string of prefixes of each run of labels of one type."""
    return [(kind, "".join(label[0] for label in run)) for kind, run in groupby(labels, lambda label: label[2:])]


def lenient_decode(labels):
    spans, end = [], len(labels)
    for i in reversed(range(len(labels))):
        if labels[i] == "O":
            end = i
        elif i == 0 or labels[i][0] == "B" or labels[i - 1][2:] != labels[i][2:]:
            spans.insert(0, (labels[i][2:], i, end))
            end = i
    return spans


def bio_to_bioes(labels):
    if any(prefixes[0] == "I" for _, prefixes in runs(labels)):
        raise ValueError("not BIO")
    prefixes = re.sub("B(?!I|E)", "S", re.sub("I(?!I)", "E", "".join(label[0] for label in labels)))
    return [prefix + label[1:] for prefix, label in zip(prefixes, labels)]


def bioes_to_bio(labels):
    if not all(re.fullmatch("(O|S|BI*E)+", prefixes) for _, prefixes in runs(labels)):
        raise ValueError("not BIOES")
    return [re.sub("^S", "B", re.sub("^E", "I", label)) for label in labels]


def role_labels(predicates, arguments, seq_len):
    frames = defaultdict(list)
    for predicate, *span in arguments:
        frames[predicate].append(tuple(span))
    return [bio_encode([*frames[place], ("V", place, place + 1)], seq_len) for place in predicates]
