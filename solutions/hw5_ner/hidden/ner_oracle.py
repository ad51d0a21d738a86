"""Random label sets and taggers, and scores that do not rest on the student's earlier modules."""

import re

import crf_oracle
import numpy as np

TYPE_NAMES = ["PER", "PERSON", "ORG", "LOC", "creative-work", "other-work", "I", "O", "B-"]


def random_labels(rng, types):
    """Labels in an order that is not the lesson's: "O" is never first, and the first I- label is."""
    names = rng.choice(TYPE_NAMES, types, replace=False).tolist()
    rest = ["O", *(f"{prefix}-{name}" for name in names for prefix in "BI")]
    first = rest.pop(2)
    return [first, *rng.permutation(rest).tolist()]


def scores(rng, *shape, scale=1.0):
    return (scale * rng.standard_normal(shape)).astype(np.float32)


def constrained(emissions, transitions, labels):
    return crf_oracle.constrain(emissions, transitions, crf_oracle.bio_masks(labels))


def clear_path(emissions, transitions):
    """The best path, or None if another comes so close that rounding could decide between them."""
    table = crf_oracle.suffixes(emissions, transitions, np.maximum)
    path = crf_oracle.best_path(emissions, transitions)
    table[1:] += np.asarray(transitions)[path[:-1]]
    ranked = np.sort(table, axis=1)
    return path if (ranked[:, -1] - ranked[:, -2]).min() > 0.01 else None


def report(gold, pred, labels):
    """Token accuracy, strict entity F1 and invalid sentences, for sentences of label ids."""
    kinds = sorted({label[2:] for label in labels})
    # One letter per label: a capital opens an entity, and its small letter continues it.
    letters = ["." if name == "O" else chr((65 if name[0] == "B" else 97) + kinds.index(name[2:])) for name in labels]
    entity = re.compile("|".join(f"{letter}{letter.lower()}*" for letter in letters if letter.isupper()))
    truth, guess = (" ".join("".join(letters[tag] for tag in row) for row in rows) for rows in (gold, pred))
    wanted, found = ({(match.start(), match[0]) for match in entity.finditer(text)} for text in (truth, guess))
    return {
        "accuracy": float(np.mean(np.concatenate(gold) == np.concatenate(pred))),
        "f1": 2 * len(wanted & found) / max(1, len(wanted) + len(found)),
        "invalid": sum(bool(row.strip(".")) for row in entity.sub(".", guess).split()),
    }
