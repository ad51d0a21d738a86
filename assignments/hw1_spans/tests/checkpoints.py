"""Pictures, and hints for results that match no known mistake. A hint looks at the first case that goes wrong."""

import math

from seqcheck import Drawing, Spans, case, hint, scenario


def lost(seen):
    return [span for span in seen.expected if span not in seen.actual]


def invented(seen):
    return [span for span in seen.actual if span not in seen.expected]


def differs_only_in(*parts):
    """Whether the spans are the right ones but for these parts: 0 for the type, 1 for the start and 2 for the end."""

    def rest(spans):
        return [[value for part, value in enumerate(span) if part not in parts] for span in spans]

    return lambda seen: rest(seen.actual) == rest(seen.expected)


def wrong_scores(seen):
    names = ["precision", "recall", "f1"]
    return {
        name
        for name, a, b in zip(names, seen.actual, seen.expected, strict=True)
        if not math.isclose(a, b, abs_tol=1e-4)
    }


def wrong_labels(seen):
    return [(right, own) for right, own in zip(seen.expected, seen.actual, strict=True) if right != own]


HYPHEN = hint(
    "It goes wrong on a type with a hyphen of its own. The type is all that follows a label's first two characters.",
    case="hyphen",
    raising=True,
)
SPANS = [
    HYPHEN,
    hint(
        "Two spans have the same type and start. Each entity gives exactly one span.",
        lambda seen: len({tuple(span[:2]) for span in seen.actual}) < len(seen.actual),
    ),
    hint(
        "The spans are in the right places, with a wrong type. It is the text after the prefix of the "
        "span's own first label.",
        differs_only_in(0),
    ),
    hint(
        "The span that ends with the sentence is missing or wrong. An entity that reaches the last token counts "
        "too, and its end is the sentence's length.",
        lambda seen: len(invented(seen)) <= 1 and [end for *_, end in lost(seen)] == [len(seen.args[0])],
    ),
    hint(
        "The starts are right and an end is not. A span ends at the first token that does not continue it.",
        differs_only_in(2),
    ),
    hint(
        "The ends are right and a start is not. A span starts at the position of its own first token, counted from 0.",
        differs_only_in(1),
    ),
    hint(
        "A span of one token is missing. A span is complete even if no I- label follows.",
        lambda seen: not invented(seen) and {end - start for _, start, end in lost(seen)} == {1},
        case="has one",
    ),
    hint(
        "It goes wrong where two entities touch. A B- label ends the span before it, and starts another at the "
        "same token.",
        case="touch",
    ),
    hint(
        "It goes wrong where an entity is interrupted. A span ends at the first label that does not continue it, "
        "and no later I- label belongs to it.",
        case="interrupts",
    ),
    hint(
        "It goes wrong where an I- label follows an entity of another type. That label does not continue the "
        "entity, whose span ends just before it.",
        case="another type",
    ),
]
LABELS = [
    HYPHEN,
    hint(
        "There is not one label for each token.",
        lambda seen: (
            isinstance(seen.expected, list) and isinstance(seen.actual, list) and len(seen.actual) != len(seen.expected)
        ),
    ),
    hint(
        "The prefixes are right and a type is not. Keep the text after the prefix as it is.",
        lambda seen: all(right[0] == own[0] for right, own in wrong_labels(seen)),
    ),
    hint(
        "The right tokens have the right types, but a prefix is wrong. It depends on the token's place in its own "
        "span.",
        lambda seen: all(right[1:] == own[1:] for right, own in wrong_labels(seen)),
    ),
    hint(
        "A token inside a span is labelled O, or a token outside every span is not. A span covers its first token "
        "to its last, and no others.",
        lambda seen: any("O" in pair for pair in wrong_labels(seen)),
    ),
]
VALIDITY = [
    HYPHEN,
    hint(
        "It goes wrong on the first token. No label comes before it, so a B- label is valid there and an I- label "
        "is not.",
        case="first token",
        raising=True,
    ),
    hint(
        "It goes wrong where an I- label follows a label of another type. That is invalid: the two types must be "
        "equal as wholes.",
        case="type changes|types differ",
    ),
    hint(
        "It goes wrong where only the last label is stray. An I- label after an O is invalid at the end of a "
        "sentence too.",
        case="Only the last",
    ),
    hint(
        "It goes wrong where an O interrupts an entity. The O ends the entity, so an I- label directly after it "
        "is invalid.",
        case="interrupts",
    ),
    hint(
        "It rejects something valid. Only an I- label can be at fault, and it may follow either prefix of its type.",
        lambda seen: seen.actual is False,
    ),
    hint(
        "It accepts an I- label with no entity to continue. An I- label is valid only directly after a B- or an "
        "I- label of its own type.",
        lambda seen: seen.actual is True,
    ),
]
POOLED = hint(
    "It passes the earlier cases of one sentence, and goes wrong on two. Each sentence is matched with its "
    "own gold labels only, and a score comes from the counts of all sentences together.",
    case="[Pp]ooled|ends with its sentence",
)
SCORES = [
    hint(
        "Precision and recall are right, and F1 is not. It is their harmonic mean.",
        lambda seen: wrong_scores(seen) == {"f1"},
    ),
    hint(
        "Precision and recall are exchanged. Precision is over what was predicted.",
        lambda seen: seen.actual[:2] == seen.expected[1::-1] != seen.expected[:2],
    ),
    POOLED,
    HYPHEN,
    hint(
        "Recall is right here, and precision is not. Precision is the hits divided by the number of predicted items.",
        lambda seen: "recall" not in wrong_scores(seen) and seen.expected[1],
    ),
    hint(
        "Precision is right here, and recall is not. Recall is the hits divided by the number of gold items.",
        lambda seen: "precision" not in wrong_scores(seen) and seen.expected[0],
    ),
    hint("With no hits, every score is 0.0, whichever denominator is 0.", lambda seen: seen.expected == [0, 0, 0]),
]

HINTS = {
    "label_list": [
        hint(
            "It goes wrong on types with a hyphen or in lower case. Each type stays exactly as it is given, after its "
            "prefix.",
            case="any text",
        )
    ],
    "is_valid_transition": VALIDITY,
    "bio_encode": LABELS,
    "bio_decode": [
        *SPANS,
        hint(
            "It goes wrong on I- labels that no B- label comes before. By the strict rule they are in no span.",
            case="No B-",
        ),
    ],
    "is_valid_sequence": VALIDITY,
    "lenient_decode": [
        *SPANS,
        hint(
            "It goes wrong on an I- label that continues nothing. By the lenient rule it starts a span, as a B- label "
            "would.",
            case="No B-|first token",
        ),
    ],
    "bio_to_bioes": LABELS,
    "bioes_to_bio": LABELS,
    "role_labels": [
        hint(
            "There is not one sequence for each predicate, with or without arguments.",
            lambda seen: not seen.should_raise and len(seen.actual) != len(seen.expected),
        ),
        hint(
            "It passes the case of one predicate, and goes wrong on two. Each predicate has a sequence of its own, "
            "which shows only its own arguments.",
            case="argument of its own",
            raising=True,
        ),
        hint(
            "It goes wrong where two arguments have the same role. Each is a span of its own in the predicate's "
            "sequence, in whatever order they are listed.",
            case="same role",
        ),
    ],
    "token_accuracy": [
        POOLED,
        hint(
            "It is wrong on one plain sentence. Compare token by token, with whole labels, and count O like any other.",
            lambda seen: 0 <= seen.actual <= 1,
            case="Every token counts",
        ),
    ],
    "token_f1": [
        *SCORES,
        hint(
            "The scores are wrong. A hit is a token whose two whole labels are equal and not O, and every label but O "
            "counts as a gold or a predicted item.",
            wrong_scores,
        ),
    ],
    "span_f1": [
        *SCORES,
        hint(
            "Precision and recall are both too low where the first entity is missed. A predicted span is a hit if it "
            "equals any gold span of its sentence.",
            lambda seen: seen.actual[0] < seen.expected[0] and seen.actual[1] < seen.expected[1],
            case="missed",
        ),
        hint(
            "Precision and recall are both too high where a prediction is only partly right. A hit needs type, start "
            "and end all to match.",
            lambda seen: seen.actual[0] > seen.expected[0] and seen.actual[1] > seen.expected[1],
            case="too short|wrong type|touching",
        ),
    ],
    "per_type_scores": [
        POOLED,
        HYPHEN,
        hint(
            "The keys are wrong. They are the types with a span on either side, and a stray I- label is no span.",
            lambda seen: not seen.should_raise and seen.actual.keys() != seen.expected.keys(),
        ),
        hint(
            "The types are right and a score is not. A type's precision, recall and F1 come from the gold and the "
            "predicted spans of that type alone.",
            lambda seen: not seen.should_raise and seen.actual.keys(),
        ),
    ],
}


WORDS = ["John", "Smith", "works", "at", "Google", "in", "New", "York"]
GOLD = ["B-PER", "I-PER", "O", "O", "B-ORG", "O", "B-LOC", "I-LOC"]
GOLD_SPANS = [("PER", 0, 2), ("ORG", 4, 5), ("LOC", 6, 8)]
STRAY = ["B-PER", "I-PER", "O", "O", "I-ORG", "O", "B-LOC", "I-LOC"]
PREDICTED = ["B-PER", "I-PER", "O", "O", "B-LOC", "O", "B-LOC", "O"]
PREDICTED_SPANS = [("PER", 0, 2), ("LOC", 4, 5), ("LOC", 6, 7)]


def decoded(args, right, own):
    (labels,), right, own = args, list(map(tuple, right)), list(map(tuple, own))
    rows = {"right": right, "yours": [span for span in own if 0 <= span[1] < span[2] <= len(labels)]}
    caption = f"Your code returned {own}. " + ("That is right." if own == right else f"The right result is {right}.")
    if labels in (GOLD, STRAY):
        return [Spans("The spans that you find", WORDS, rows, labels, caption)]
    return [Spans("The spans that you find in these labels", labels, rows, caption=caption)]


def encoded(args, right, own):
    spans, length = args
    labels = [label if label == wanted else f"✗ {label}" for label, wanted in zip(own, right, strict=True)]
    caption = "They are right." if own == right else f"The right labels are {' '.join(right)}."
    tokens = WORDS if spans == GOLD_SPANS else [""] * length
    return [Spans("Your labels for these spans", tokens, {"given": spans}, labels, caption)]


def in_words(scores):
    if isinstance(scores, dict):
        return "; ".join(f"{kind} {in_words(value)}" for kind, value in sorted(scores.items()))
    return ", ".join(map(in_words, scores)) if isinstance(scores, list) else f"{scores:.3g}"


def scored(call, right, names):
    """Draws the gold and the predicted spans of one sentence, over its scores."""

    def draw(args, right, own):
        caption = f"Your {names}: {in_words(own)}.\nThe right {names}: {in_words(right)}."
        rows = {"gold": GOLD_SPANS, "predicted": PREDICTED_SPANS}
        return [Spans("Gold and predicted spans. A ✗ marks a miss or a false alarm", WORDS, rows, caption=caption)]

    return [Drawing(scenario(call), right, draw)]


PICTURES = {
    "bio_encode": [Drawing(case(GOLD_SPANS, 8), GOLD, encoded)],
    "bio_decode": [Drawing(case(GOLD), list(map(list, GOLD_SPANS)), decoded)],
    "lenient_decode": [Drawing(case(STRAY), list(map(list, GOLD_SPANS)), decoded)],
    "token_accuracy": scored(lambda token_accuracy: token_accuracy([GOLD], [PREDICTED]), 6 / 8, "accuracy"),
    "token_f1": scored(
        lambda token_f1: token_f1([GOLD], [PREDICTED]), [3 / 4, 3 / 5, 2 / 3], "precision, recall and F1 by tokens"
    ),
    "span_f1": scored(lambda span_f1: span_f1([GOLD], [PREDICTED]), [1 / 3] * 3, "precision, recall and F1"),
    "per_type_scores": scored(
        lambda per_type_scores: per_type_scores([GOLD], [PREDICTED]),
        {"LOC": [0, 0, 0], "ORG": [0, 0, 0], "PER": [1, 1, 1]},
        "precision, recall and F1",
    ),
}
