"""Small public inputs that tell one mistake from another. Each isolates one feature."""

from seqcheck import call, plain


def on_labels(name, *sentences):
    return [call(name, sentence.split()) for sentence in sentences]


def on_corpora(name, *pairs):
    """Probes from (gold, pred) texts, in which a bar separates sentences."""
    return [call(name, *([row.split() for row in side.split("|")] for side in pair)) for pair in pairs]


def about_examples(question):
    """Ask whether a yes-or-no question holds for any of the student's three examples."""
    return lambda student: any(question(*pair) for pair in plain(student.adversarial_examples()).values())


EXTRA_SENTENCE = ("B-PER O", "B-PER O | O")
EXTRA_TOKEN = ("B-PER O", "B-PER O O")
NO_ENTITY = ("O O", "O O")
WRONG_TYPE = ("B-PER O", "B-LOC O")
SAME_OFFSETS = (
    "B-PER O B-LOC O B-ORG O B-LOC O | B-PER O O O B-ORG O",
    "B-PER O O O B-ORG O O O | B-PER O B-LOC O B-ORG O",
)
STRAY = ("O B-PER | I-PER O B-LOC O", "O B-PER | O O B-LOC O")

PROBES = {
    "label_list": [call("label_list", types) for types in (["PER"], ["LOC", "PER"], ["PER", "LOC"], [])],
    "is_valid_transition": [
        call("is_valid_transition", *step)
        for step in [
            ("B-PER", "I-PER"),
            ("I-PER", "I-PER"),
            ("B-PER", "I-LOC"),
            ("O", "I-PER"),
            (None, "I-PER"),
            (None, "B-PER"),
            ("B-PER", "B-PER"),
            ("B-art-film", "I-art-book"),
        ]
    ],
    "bio_encode": [
        call("bio_encode", spans, 6)
        for spans in [
            [("PER", 0, 2), ("LOC", 3, 4)],
            [("PER", 0, 2), ("PER", 2, 3)],
            [("LOC", 3, 4), ("PER", 0, 1)],
            [("PER", 4, 6)],
            [("PER", 0, 2), ("LOC", 1, 3)],
            [("PER", 2, 2)],
            [("PER", 4, 7)],
            [("PER", -2, -1)],
        ]
    ],
    "bio_decode": on_labels(
        "bio_decode",
        "B-PER I-PER O B-LOC O",
        "O B-LOC O B-PER I-PER",
        "O B-PER B-PER O",
        "O B-PER I-LOC O",
        "O I-PER I-PER O",
        "O B-PER I-LOC I-PER O",
        "O B-PER O I-PER O",
        "O B-creative-work O",
        "O B-BRAND O",
    ),
    "is_valid_sequence": [
        *on_labels(
            "is_valid_sequence", "B-PER I-PER I-PER O", "I-PER O", "O O I-PER O", "O B-PER I-LOC O", "O O I-PER"
        ),
        call("is_valid_sequence", []),
    ],
    "lenient_decode": on_labels(
        "lenient_decode",
        "B-PER I-PER O B-LOC O",
        "O I-PER I-PER O",
        "I-PER O",
        "O B-PER I-LOC O",
        "O B-PER B-PER O",
        "O B-PER I-PER",
    ),
    "bio_to_bioes": on_labels(
        "bio_to_bioes",
        "B-PER I-PER I-PER O B-LOC O",
        "O B-PER I-PER",
        "O B-PER",
        "B-PER B-PER I-PER B-LOC O",
        "O I-PER I-PER O",
    ),
    "bioes_to_bio": on_labels(
        "bioes_to_bio",
        "B-PER I-PER E-PER O S-LOC O",
        "S-PER S-PER O",
        "O E-PER O",
        "O B-PER O",
        "O B-PER",
        "B-PER E-LOC O",
        "S-GPE-S O B-GPE-S E-GPE-S",
    ),
    "role_labels": [
        call("role_labels", predicates, arguments, 4)
        for predicates, arguments in [
            ([1], [(1, "A0", 0, 1), (1, "A1", 2, 4)]),
            ([1, 2], [(1, "A0", 0, 1), (2, "A1", 3, 4)]),
            ([2, 1], [(1, "A0", 0, 1), (2, "A1", 3, 4)]),
            ([1, 2], [(1, "A0", 0, 1)]),
            ([1], [(1, "A0", 0, 1), (1, "A0", 3, 4)]),
            ([1], [(1, "A0", 1, 2)]),
        ]
    ],
    "token_accuracy": on_corpora(
        "token_accuracy",
        ("B-PER I-PER O O B-LOC O B-ORG", "B-PER B-PER O O B-LOC O O"),
        ("B-PER | O O B-LOC O", "B-PER | O B-LOC O O"),
        ("", ""),
        EXTRA_SENTENCE,
        EXTRA_TOKEN,
    ),
    "token_f1": on_corpora(
        "token_f1",
        ("B-PER I-PER O B-LOC O O B-ORG I-ORG", "B-PER B-PER O B-LOC O O O O"),
        ("B-PER O B-LOC O", "B-PER O B-ORG B-ORG"),
        SAME_OFFSETS,
        NO_ENTITY,
        WRONG_TYPE,
        EXTRA_SENTENCE,
        EXTRA_TOKEN,
    ),
    "span_f1": on_corpora(
        "span_f1",
        ("B-PER I-PER O O B-LOC O B-ORG I-ORG O", "B-PER I-PER O B-LOC I-LOC O B-ORG B-ORG O"),
        ("B-PER B-PER O B-LOC O", "B-PER I-PER O B-LOC O"),
        SAME_OFFSETS,
        STRAY,
        NO_ENTITY,
        WRONG_TYPE,
        EXTRA_SENTENCE,
        EXTRA_TOKEN,
    ),
    "per_type_scores": on_corpora(
        "per_type_scores",
        ("B-PER O B-LOC O O O", "B-PER O B-LOC O B-PER O"),
        ("B-PER O B-PER O | B-PER O O O", "B-PER O O O | B-PER O B-PER O"),
        WRONG_TYPE,
        ("B-PER O O O", "B-PER O I-LOC O"),
        EXTRA_SENTENCE,
        EXTRA_TOKEN,
    ),
    "adversarial_examples": [
        about_examples(lambda gold, pred: len(gold) != len(pred)),
        about_examples(lambda gold, pred: len(gold) < 10),
        about_examples(lambda gold, pred: gold == pred),
        about_examples(lambda gold, pred: {"O"} in (set(gold), set(pred))),
    ],
}
