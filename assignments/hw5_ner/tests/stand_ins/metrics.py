"""Stands in for your metrics.py in the visible tests. It knows only O, B-PER and I-PER, and at most 2 words."""

_ENTITIES = {
    **dict.fromkeys(["O", "I-PER", "O O", "O I-PER", "I-PER O", "I-PER I-PER"], ""),
    **dict.fromkeys(["B-PER", "B-PER O"], "first"),
    **dict.fromkeys(["O B-PER", "I-PER B-PER"], "second"),
    "B-PER B-PER": "first second",
    "B-PER I-PER": "both",
}


def _text(labels):
    if " ".join(labels) not in _ENTITIES:
        raise RuntimeError("the stand-in for metrics.py knows only O, B-PER and I-PER, and at most 2 words")
    return " ".join(labels)


def _scores(gold, pred, items):
    sides = [[(n, item) for n, labels in enumerate(side) for item in items(_text(labels))] for side in (pred, gold)]
    pooled = sides[0] + sides[1]
    repeats = len(pooled) - len(set(pooled))
    return tuple(repeats / (size or 1) for size in (len(sides[0]), len(sides[1]), len(pooled) / 2))


def token_accuracy(gold, pred):
    return _scores(gold, pred, lambda text: enumerate(text.split()))[2]


def token_f1(gold, pred):
    return _scores(gold, pred, lambda text: [item for item in enumerate(text.split()) if "O" not in item])


def span_f1(gold, pred):
    return _scores(gold, pred, lambda text: _ENTITIES[text].split())


def per_type_scores(gold, pred):
    return {"PER": span_f1(gold, pred)} if any("B-PER" in labels for labels in [*gold, *pred]) else {}


def adversarial_examples():
    raise RuntimeError("the stand-in for metrics.py has no adversarial examples")
