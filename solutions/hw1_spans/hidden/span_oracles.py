"""What the answers should be, according to seqeval. Its answers are cached, since all students get the same inputs."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from seqeval.metrics.sequence_labeling import get_entities
from seqeval.metrics.v1 import precision_recall_fscore_support
from seqeval.scheme import IOB2, IOBES, Entities, Token

Span = tuple[str, int, int]
Scores = tuple[float, float, float]
Sentences = list[list[str]]


def _wrapped(labels: Sequence[str]) -> list[str]:
    """Shield the types, since seqeval strips hyphens from their ends. The last O keeps a sentence from being empty."""
    return [label if label == "O" else f"{label[:2]}x{label[2:]}x" for label in labels] + ["O"]


@lru_cache(4096)
def _entities(labels: tuple[str, ...], scheme: type[Token]) -> Any:
    return Entities([_wrapped(labels)], scheme).entities[0]


@lru_cache(4096)
def _scores(gold: tuple[tuple[str, ...], ...], pred: tuple[tuple[str, ...], ...], average: str | None) -> Any:
    sides = [*map(_wrapped, gold)], [*map(_wrapped, pred)]
    return precision_recall_fscore_support(*sides, average=average, scheme=IOB2, zero_division=0)[:3]


def strict_spans(labels: Sequence[str], scheme: type[Token] = IOB2) -> list[Span]:
    return [(span.tag[1:-1], span.start, span.end) for span in _entities(tuple(labels), scheme)]


def lenient_spans(labels: Sequence[str]) -> list[Span]:
    return [(kind[1:-1], start, last + 1) for kind, start, last in get_entities(_wrapped(labels))]


def is_valid(labels: Sequence[str], scheme: type[Token] = IOB2) -> bool:
    """A sequence is valid when strict decoding loses no entity label."""
    return sum(end - start for _, start, end in strict_spans(labels, scheme)) == len(labels) - labels.count("O")


def spell(spans: list[Span], length: int, bioes: bool = False) -> list[str] | None:
    """The labels of these spans, token by token, or None if no sentence of this length has them."""
    labels = []
    for place in range(length):
        label = "O"
        for kind, start, end in spans:
            if start <= place < end:
                label = ("IBES" if bioes else "IBIB")[(place == start) + 2 * (place == end - 1)] + "-" + kind
        labels.append(label)
    return labels if sorted(strict_spans(labels, IOBES if bioes else IOB2)) == sorted(spans) else None


def entity_scores(gold: Sentences, pred: Sentences) -> Scores:
    if not any(label != "O" for labels in gold + pred for label in labels):
        return 0.0, 0.0, 0.0
    precision, recall, f1 = _scores(tuple(map(tuple, gold)), tuple(map(tuple, pred)), "micro")
    return float(precision), float(recall), float(f1)


def token_scores(gold: Sentences, pred: Sentences) -> Scores:
    """Token-level scores are entity scores in which each token is an entity, with its whole label as the type."""
    sides = ([[label if label == "O" else f"B-{label}" for label in row] for row in side] for side in (gold, pred))
    return entity_scores(*sides)


def type_scores(gold: Sentences, pred: Sentences) -> dict[str, Scores]:
    kinds = sorted({f"x{kind}x" for labels in gold + pred for kind, _, _ in strict_spans(labels)})
    if not kinds:
        return {}
    columns = _scores(tuple(map(tuple, gold)), tuple(map(tuple, pred)), None)
    return {kind[1:-1]: (float(p), float(r), float(f1)) for kind, p, r, f1 in zip(kinds, *columns, strict=True)}
