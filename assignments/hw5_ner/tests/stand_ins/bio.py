"""Stands in for your bio.py in the visible tests. It knows only PER and LOC, and at most 6 words."""

import functools
import itertools
import re

_LETTERS = {"O": "o", "B-PER": "P", "I-PER": "p", "B-LOC": "L", "I-LOC": "l"}


def _spell(labels):
    if len(labels) > 6 or not set(labels) <= set(_LETTERS):
        raise RuntimeError("the stand-in for bio.py knows only PER and LOC, and at most 6 words")
    return "".join(_LETTERS[label] for label in labels)


@functools.cache
def _every_sentence(length):
    _spell(["O"] * length)
    valid = filter(is_valid_sequence, itertools.product(_LETTERS, repeat=length))
    return {tuple(sorted(bio_decode(labels))): labels for labels in valid}


def label_list(types):
    return list(_LETTERS)[: {(): 1, ("PER",): 3, ("PER", "LOC"): 5}[tuple(types)]]


def is_valid_transition(previous, label):
    return _spell([previous or "O", label]) not in ("op", "ol", "Pl", "pl", "Lp", "lp")


def is_valid_sequence(labels):
    return not re.search("^[pl]|op|ol|Pl|pl|Lp|lp", _spell(labels))


def bio_decode(labels):
    return [("PER" if "P" in found[0] else "LOC", *found.span()) for found in re.finditer("Pp*|Ll*", _spell(labels))]


def bio_encode(spans, seq_len):
    labels = _every_sentence(seq_len).get(tuple(sorted(map(tuple, spans))))
    if labels is None:
        raise ValueError("no sentence has these spans")
    return list(labels)
