"""Each label is decided by looking at its neighbours."""

import bio


def lenient_decode(labels):
    spans = []
    for i, label in enumerate(labels):
        if label == "O":
            continue
        if label[0] == "I" and spans and spans[-1][0] == label[2:] and spans[-1][2] == i:
            spans[-1][2] = i + 1
        else:
            spans.append([label[2:], i, i + 1])
    return [tuple(span) for span in spans]


def bio_to_bioes(labels):
    if lenient_decode(labels) != bio.bio_decode(labels):
        raise ValueError("stray label")
    result = []
    for i, label in enumerate(labels):
        continues = i + 1 < len(labels) and labels[i + 1][0] == "I"
        if label == "O" or continues:
            result.append(label)
        else:
            result.append({"B": "S", "I": "E"}[label[0]] + label[1:])
    return result


def bioes_to_bio(labels):
    result, unfinished = [], None
    for label in labels:
        prefix, _, kind = label.partition("-")
        if (kind if prefix in ("I", "E") else None) != unfinished:
            raise ValueError(label)
        unfinished = kind if prefix in ("B", "I") else None
        result.append("O" if label == "O" else ("B-" if prefix in ("B", "S") else "I-") + kind)
    if unfinished is not None:
        raise ValueError("the last span has no end")
    return result


def role_labels(predicates, arguments, seq_len):
    rows = [["B-V" if i == predicate else "O" for i in range(seq_len)] for predicate in predicates]
    for predicate, role, start, end in arguments:
        row = rows[predicates.index(predicate)]
        if start < 0 or end > seq_len or start >= end:
            raise ValueError("bad argument")
        for i in range(start, end):
            if row[i] != "O":
                raise ValueError("overlap")
            row[i] = ("B-" if i == start else "I-") + role
    return rows
