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
    "It is right until a type has a hyphen of its own. The type is all that follows the first two characters.",
    case="hyphen",
    raising=True,
)
SPANS = [
    HYPHEN,
    hint(
        "A span is given more than once. When a span closes, nothing may be left open.",
        lambda seen: len({tuple(span[:2]) for span in seen.actual}) < len(seen.actual),
    ),
    hint(
        "The spans are in the right places, with a wrong type. It is the text after the prefix of the "
        "span's own first label.",
        differs_only_in(0),
    ),
    hint(
        "Only the span that ends with the sentence is wrong. No label comes after it to close it, so it "
        "needs care of its own.",
        lambda seen: len(invented(seen)) <= 1 and [end for *_, end in lost(seen)] == [len(seen.args[0])],
    ),
    hint(
        "The starts are right and an end is not. A span ends at the first token that does not continue it.",
        differs_only_in(2),
    ),
    hint(
        "The ends are right and a start is not. Set it each time that a span opens, and only then.", differs_only_in(1)
    ),
    hint(
        "Spans of one token are lost. A span is complete even if no I- label follows.",
        lambda seen: not invented(seen) and {end - start for _, start, end in lost(seen)} == {1},
        case="has one",
    ),
    hint(
        "It is right until two entities touch. A B- label closes the open span, and opens another at once.",
        case="touch",
    ),
    hint("A span that has closed is taken up again by a later I- label.", case="interrupts"),
    hint(
        "An I- label continues a span only if it has the span's type. Check what else happens when it has not.",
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
        "The right tokens are in spans, but a prefix is wrong. It depends on the token's place in its own span.",
        lambda seen: all(right[1:] == own[1:] for right, own in wrong_labels(seen)),
    ),
    hint(
        "A span covers the wrong tokens. Its start is included, and its end is not.",
        lambda seen: any("O" in pair for pair in wrong_labels(seen)),
    ),
]
VALIDITY = [
    HYPHEN,
    hint(
        "An I- label on the first token is judged wrongly. Nothing comes before it: not an O, and not the last label.",
        case="first token",
        raising=True,
    ),
    hint("It checks the prefix of the label before, and not its whole type.", case="type changes|types differ"),
    hint("The last label is never checked.", case="Only the last"),
    hint("An O does not end the open entity.", case="interrupts"),
    hint(
        "It rejects something valid. Only an I- label can be at fault, and it may follow either prefix of its type.",
        lambda seen: seen.actual is False,
    ),
    hint(
        "It accepts an I- label with no entity to continue. Check that the verdict is not settled before every "
        "condition has been looked at.",
        lambda seen: seen.actual is True,
    ),
]
POOLED = hint(
    "It is right for one sentence and wrong for two. Keep the sentences apart when you match, add up the counts of "
    "all, and divide once at the end.",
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
        "Recall is right and precision is not. Check what you count as a prediction.",
        lambda seen: "recall" not in wrong_scores(seen) and seen.expected[1],
    ),
    hint(
        "Precision is right and recall is not. Check what you count as a gold item.",
        lambda seen: "precision" not in wrong_scores(seen) and seen.expected[0],
    ),
    hint("With no hits, every score is 0.0, whichever denominator is 0.", lambda seen: seen.expected == [0, 0, 0]),
]

HINTS = {
    "label_list": [hint("A type is changed on the way. It stays exactly as it is given.", case="any text")],
    "is_valid_transition": VALIDITY,
    "bio_encode": LABELS,
    "bio_decode": [
        *SPANS,
        hint("An I- label that continues nothing opens a span. By the strict rule it is in none.", case="No B-"),
    ],
    "is_valid_sequence": VALIDITY,
    "lenient_decode": [
        *SPANS,
        hint("An I- label that continues nothing must open a span of its own.", case="No B-|first token"),
    ],
    "bio_to_bioes": LABELS,
    "bioes_to_bio": LABELS,
    "role_labels": [
        hint(
            "There is not one sequence for each predicate, with or without arguments.",
            lambda seen: not seen.should_raise and len(seen.actual) != len(seen.expected),
        ),
        hint(
            "It is right for one predicate and wrong for two. Each starts from a fresh sequence, with only its own "
            "arguments.",
            case="argument of its own",
            raising=True,
        ),
        hint("One of two arguments with the same role is lost. A role cannot be a key.", case="same role"),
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
            "Both scores are wrong. A hit needs the two whole labels to be equal, and an O is never a hit or a "
            "prediction.",
            wrong_scores,
        ),
    ],
    "span_f1": [
        *SCORES,
        hint(
            "A right span is not counted as a hit. It may match any gold span of its sentence, wherever that stands in "
            "the list.",
            lambda seen: seen.actual[0] < seen.expected[0] and seen.actual[1] < seen.expected[1],
            case="missed",
        ),
        hint(
            "A span that is only partly right counts as a hit. Type, start and end must all match.",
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
            "The types are right and their scores are not. Each type needs its own three counts, of its own spans.",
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
