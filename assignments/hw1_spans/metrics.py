# Generated from solutions/hw1_spans/metrics.py. Make changes there. [9e779cda]
"""Scores for a tagger, by token and by entity.

`gold` and `pred` are lists of sentences, and a sentence is a list of BIO labels as in bio.py: a type is any non-empty
text. Either side may hold stray "I-" labels and sentences without tokens. Scores are fractions from 0 to 1, and are
not rounded. No function changes its arguments.

There may be up to 2,000 sentences. A sentence may have up to 2,000 tokens, and an entity may be as long as that.
"""

from bio import bio_decode


def token_accuracy(gold: list[list[str]], pred: list[list[str]]) -> float:
    """Return the fraction of tokens whose predicted label equals the gold label, "O" included.

    Tokens are pooled over all sentences. With no tokens the result is 0.0. Raises ValueError if `gold` and `pred`
    differ in the number of sentences, or in the length of any sentence.

    >>> token_accuracy([["B-PER", "I-PER", "O"], ["O"]], [["B-PER", "B-PER", "O"], ["O"]])
    0.75
    """
    raise NotImplementedError


def token_f1(gold: list[list[str]], pred: list[list[str]]) -> tuple[float, float, float]:
    """Return (precision, recall, f1) over tokens, leaving out "O".

    A hit is a token whose two labels are equal, prefix included, and are not "O". Precision is the hits over the
    predicted labels that are not "O", and recall is the hits over the gold labels that are not "O". A stray "I-"
    counts like any other label. Counts are pooled over all sentences and types. F1 is the harmonic mean of the two.

    A score with a zero denominator is 0.0. Raises ValueError if `gold` and `pred` differ in the number of sentences,
    or in the length of any sentence.

    >>> token_f1([["B-PER", "I-PER", "O", "O"]], [["B-PER", "O", "O", "O"]])
    (1.0, 0.5, 0.6666666666666666)
    """
    raise NotImplementedError


def span_f1(gold: list[list[str]], pred: list[list[str]]) -> tuple[float, float, float]:
    """Return (precision, recall, f1) over entities.

    Both sides are decoded by the strict rule of `bio_decode`. A hit is a predicted span whose type, start and end all
    match a gold span of the same sentence. Precision is the hits over the predicted spans, and recall is the hits
    over the gold spans. Counts are pooled over all sentences and types. F1 is the harmonic mean of the two.

    A score with a zero denominator is 0.0. Raises ValueError if `gold` and `pred` differ in the number of sentences,
    or in the length of any sentence.

    >>> span_f1([["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "I-PER", "O", "O"]])
    (1.0, 0.5, 0.6666666666666666)
    """
    raise NotImplementedError


def per_type_scores(gold: list[list[str]], pred: list[list[str]]) -> dict[str, tuple[float, float, float]]:
    """Return a dict from each entity type to its (precision, recall, f1), in any order.

    A type's scores are those of `span_f1`, counting only the spans of that type. The keys are the types that have at
    least one span in `gold` or in `pred`: a stray "I-" is not a span, and with no spans the result is {}.

    A score with a zero denominator is 0.0. Raises ValueError on unequal lengths, as `span_f1` does.

    >>> per_type_scores([["B-PER", "O", "B-LOC"]], [["B-PER", "O", "B-PER"]])
    {'LOC': (0.0, 0.0, 0.0), 'PER': (0.5, 1.0, 0.6666666666666666)}
    """
    raise NotImplementedError


def adversarial_examples() -> dict[str, tuple[list[str], list[str]]]:
    """Return three examples of your own in which token accuracy is at least 0.9, yet entity F1 is 0.

    Each example is a pair (gold, pred) of label lists for one sentence. The two have the same length, both are valid
    BIO sequences, and each has at least one span. Use any types. The dict has one example under each of these keys:

    "boundary": a predicted span overlaps a gold span of its type, but the two do not cover the same tokens.
    "type": a predicted span covers the same tokens as a gold span, but has another type.
    "merge": every token has the right type or is rightly "O", but the prediction has fewer spans than the gold.

    (["B-PER", "I-PER", "O"], ["B-PER", "O", "O"]) has the form of a "boundary" example, but its accuracy is only 2/3.
    The visible test checks only the form, so work out both scores of your examples yourself.
    """
    raise NotImplementedError
