"""Sets and float32 arrays, with F1 taken straight from the counts."""

from collections import defaultdict

import numpy as np
from bio import bio_decode


def flat(gold, pred):
    if list(map(len, gold)) != list(map(len, pred)):
        raise ValueError("lengths differ")
    return (np.array([label for labels in side for label in labels], dtype=str) for side in (gold, pred))


def scores(hits, in_gold, in_pred):
    totals = np.array([in_pred, in_gold, (in_gold + in_pred) / 2], dtype=np.float32)
    return tuple(np.nan_to_num(np.float32(hits) / totals))  # This warns about 0 / 0.


def token_accuracy(gold, pred):
    wanted, given = flat(gold, pred)
    return np.mean(wanted == given, dtype=np.float32) if wanted.size else 0.0


def token_f1(gold, pred):
    wanted, given = flat(gold, pred)
    return scores(((wanted == given) & (given != "O")).sum(), (wanted != "O").sum(), (given != "O").sum())


def span_sets(gold, pred):
    flat(gold, pred)
    return [set(bio_decode([label for labels in side for label in [*labels, "O"]])) for side in (gold, pred)]


def span_f1(gold, pred):
    wanted, given = span_sets(gold, pred)
    return scores(len(wanted & given), len(wanted), len(given))


def per_type_scores(gold, pred):
    wanted, given = span_sets(gold, pred)
    counts = defaultdict(lambda: np.zeros(3))
    for span in wanted | given:
        counts[span[0]] += [span in wanted & given, span in wanted, span in given]
    return {kind: scores(*row) for kind, row in counts.items()}


def adversarial_examples():
    def sentence(text):
        return ["O"] * 15 + text.split() + ["O"] * 10

    return {
        "boundary": (sentence("B-work-of-art I-work-of-art"), sentence("B-work-of-art B-work-of-art")),
        "type": (sentence("B-PER O B-LOC"), sentence("B-LOC O O")),
        "merge": (sentence("B-ORG I-ORG B-ORG I-ORG"), sentence("B-ORG I-ORG I-ORG I-ORG")),
    }
