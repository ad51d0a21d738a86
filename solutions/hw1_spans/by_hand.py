"""The five-minute check: problems to work by hand, and small calls on which students trace their own code."""

from fractions import Fraction
from random import Random

from seqlab.integrity.check import Problem, Table, problem, tiny_call

Span = tuple[str, int, int]
TYPES = ["PER", "LOC", "ORG"]


def place(rng: Random, widths: list[int], length: int) -> list[Span]:
    """Spans of these widths, in any order and of any types, that do not overlap."""
    pieces = [*widths, *[0] * (length - sum(widths))]
    rng.shuffle(pieces)
    spans, start = [], 0
    for width in pieces:
        if width:
            spans.append((rng.choice(TYPES), start, start + width))
        start += max(width, 1)
    return spans


def encode(spans: list[Span], length: int) -> list[str]:
    labels = ["O"] * length
    for kind, start, end in spans:
        labels[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return labels


def add_stray(rng: Random, labels: list[str]) -> int:
    """Turn one "O" into an "I-" label that continues nothing."""
    position = rng.choice([position for position, label in enumerate(labels) if label == "O"])
    before = labels[position - 1][2:] if position else ""
    labels[position] = "I-" + rng.choice([kind for kind in TYPES if kind != before])
    return position


def listed(spans: list[Span]) -> str:
    return ", ".join(f"({kind}, {start}, {end})" for kind, start, end in spans)


@problem("span_f1")
def spans_and_f1(rng: Random) -> Problem | None:
    """The prediction always has one wrong boundary and one stray label."""
    gold = place(rng, [2, 2, 1, 1][: rng.choice([3, 4])], 10)
    cut = rng.choice([span for span in gold if span[2] - span[1] == 2])
    pred = [(cut[0], cut[1], cut[2] - 1)]
    for kind, start, end in (span for span in gold if span != cut):
        fate = rng.choice(["found", "found", "missed", "mistyped"])
        if fate != "missed":
            pred.append((kind if fate == "found" else TYPES[TYPES.index(kind) - 1], start, end))
    free = [position for position, label in enumerate(encode(gold, 10)) if label == "O"]
    pred += [(rng.choice(TYPES), start, start + 1) for start in rng.sample(free, rng.choice([0, 1]))]
    pred.sort(key=lambda span: span[1])
    hits = [span for span in pred if span in gold]
    if not hits or len(pred) == len(gold) or len(pred) < 3:
        return None  # Precision and recall must differ, so that exchanging them shows.
    labels = encode(pred, 10)
    stray = add_stray(rng, labels)
    precision, recall = Fraction(len(hits), len(pred)), Fraction(len(hits), len(gold))
    f1 = Fraction(2 * len(hits), len(pred) + len(gold))
    return Problem(
        "Spans and F1",
        "Decode by the strict rule. A span is (type, start, end), with the end exclusive.",
        [Table("token", range(10), {"gold": encode(gold, 10), "predicted": labels})],
        {
            "List the predicted spans.": listed(pred),
            "Give the precision, recall and F1 over entities.": f"{precision}, {recall}, {f1}",
        },
        [
            f"Token {stray} is stray. The gold spans are {listed(gold)}.",
            f"The hits are {listed(hits)}: {len(hits)} of {len(pred)} predicted, and of {len(gold)} gold.",
        ],
    )


@problem("bio_encode", "bio_decode")
def there_and_back(rng: Random) -> Problem:
    to_encode, to_decode = place(rng, [3, 1, 1], 7), place(rng, [2, 2, 1], 8)
    labels = encode(to_decode, 8)
    stray = add_stray(rng, labels)
    return Problem(
        "From spans to labels, and back",
        "A span is (type, start, end), counted from 0, with the end exclusive.",
        [Table("token", range(8), {"label": labels})],
        {
            "List the spans of the table's sentence, by the strict rule.": listed(to_decode),
            f"Give the labels of 7 tokens with the spans {listed(to_encode[::-1])}.": " ".join(encode(to_encode, 7)),
        },
        [f"Token {stray} is stray, and so in no span."],
    )


@problem("token_accuracy", "token_f1")
def scores_by_token(rng: Random) -> Problem | None:
    gold = encode(place(rng, [2, 2, 1], 10), 10)
    pred = list(gold)
    for position in rng.sample(range(10), rng.choice([2, 3, 4])):
        others = ["O", "O", *(f"B-{kind}" for kind in TYPES)]
        pred[position] = rng.choice([label for label in others if label != gold[position]])
    equal = sum(wanted == given for wanted, given in zip(gold, pred))
    hits = sum(wanted == given != "O" for wanted, given in zip(gold, pred))
    predicted = sum(label != "O" for label in pred)
    if hits < 2 or predicted in (5, hits):
        return None
    return Problem(
        "Scores by token",
        "Score this prediction as `token_accuracy` and `token_f1` do.",
        [Table("token", range(10), {"gold": gold, "predicted": pred})],
        {
            "Give the token accuracy.": str(Fraction(equal, 10)),
            "Give the precision and recall over tokens.": f"{Fraction(hits, predicted)}, {Fraction(hits, 5)}",
        },
        [f'{equal} labels are equal. {hits} of those are not "O", of {predicted} predicted and 5 gold.'],
    )


@tiny_call("bio_decode")
def decoding(rng: Random) -> str:
    labels = encode(place(rng, [2, 1, 1], 6), 6)
    add_stray(rng, labels)
    return f"bio_decode({labels})"


@tiny_call("bio_encode")
def encoding(rng: Random) -> str:
    return f"bio_encode({place(rng, [2, 1], 5)}, 5)"


@tiny_call("bio_to_bioes")
def converting(rng: Random) -> str:
    return f"bio_to_bioes({encode(place(rng, [3, 1], 5), 5)})"


@tiny_call("token_f1")
def counting_tokens(rng: Random) -> str | None:
    gold, pred = encode(place(rng, [2, 1], 5), 5), encode(place(rng, [2, 1, 1], 5), 5)
    has_hit = any(wanted == given != "O" for wanted, given in zip(gold, pred))
    return f"token_f1([{gold}], [{pred}])" if has_hit else None
