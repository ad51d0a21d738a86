"""Counts of true positives, false positives and false negatives, with an epsilon against division by zero."""

from collections import namedtuple

from bio import bio_decode, bio_encode

Scores = namedtuple("Scores", "precision recall f1")
EPSILON = 1e-9


class LengthError(ValueError):
    pass


def check_lengths(gold, pred):
    if len(gold) != len(pred) or any(len(gold[i]) != len(pred[i]) for i in range(len(gold))):
        raise LengthError


def scores(wanted, given):
    tp = len([item for item in given if item in wanted])
    fp, fn = len(given) - tp, len(wanted) - tp
    p, r = tp / (tp + fp + EPSILON), tp / (tp + fn + EPSILON)
    return Scores(p, r, 2 * p * r / (p + r + EPSILON))


def token_accuracy(gold, pred):
    check_lengths(gold, pred)
    right = [gold[i][j] == pred[i][j] for i in range(len(gold)) for j in range(len(gold[i]))]
    return right.count(True) / len(right) if right else 0


def entity_tokens(sentences):
    return [(i, j, label) for i, labels in enumerate(sentences) for j, label in enumerate(labels) if label != "O"]


def token_f1(gold, pred):
    check_lengths(gold, pred)
    return scores(entity_tokens(gold), entity_tokens(pred))


def entities(sentences):
    return [(*span, i) for i, labels in enumerate(sentences) for span in bio_decode(labels)]


def span_f1(gold, pred):
    check_lengths(gold, pred)
    return scores(entities(gold), entities(pred))


def per_type_scores(gold, pred):
    check_lengths(gold, pred)
    result = {}
    for kind, *_ in entities(pred) + entities(gold):
        if kind not in result:
            result[kind] = scores(*([span for span in entities(side) if span[0] == kind] for side in (gold, pred)))
    return result


def adversarial_examples():
    spans = {
        "merge": ([("LOC", 3, 5), ("LOC", 5, 6), ("LOC", 6, 7)], [("LOC", 3, 7)]),
        "type": ([("PER", 18, 20)], [("ORG", 18, 20)]),
        "boundary": ([("ORG", 5, 8), ("PER", 10, 11)], [("ORG", 4, 8), ("PER", 10, 12)]),
    }
    lengths = {"merge": 20, "type": 20, "boundary": 30}
    return {key: [bio_encode(side, lengths[key]) for side in pair] for key, pair in spans.items()}
