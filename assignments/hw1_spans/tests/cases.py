"""Small public inputs for each exercise, from the main idea to the edges. The first that goes wrong is shown."""

from itertools import product

from label_table import aligned

from seqcheck import case, scenario


def sentence(text, about=""):
    """A case on one list of labels, which its note shows under their token numbers."""
    labels = text.split()
    return case(labels, note=f"{about}\n{aligned(labels=labels)}".strip() if labels else about)


def every_sentence(length, labels="O B-PER I-PER B-LOC I-LOC"):
    return [sentence(" ".join(row)) for row in product(labels.split(), repeat=length)]


def labelling(about, *args):
    """A case whose result is a list of labels."""

    def note(expected, actual):
        if isinstance(expected, list) and isinstance(actual, list):
            return f"{about}\n{aligned(expected=expected, yours=actual)}"
        return about

    return case(*args, note=note)


def conversion(text, about):
    return labelling(about, text.split())


def corpus(gold, pred, about):
    """A case for a score, from two texts in which a bar separates sentences."""
    gold, pred = ([row.split() for row in side.split("|")] for side in (gold, pred))
    tables = [aligned(gold=wanted, pred=given) for wanted, given in zip(gold, pred) if wanted or given]
    return case(gold, pred, note="\n\n".join([about, *tables]))


UNEQUAL_LENGTHS = [
    corpus("B-PER O", "B-PER O | O", "The prediction has a sentence too many."),
    corpus("B-PER O", "B-PER O O", "The prediction has a token too many."),
]
UNEQUAL_OTHERWISE = [
    corpus("O | O", "O", "The prediction lacks a sentence."),
    corpus("O O | O", "O | O O", "The totals agree, but the sentences differ in length."),
]
NO_HITS = [
    corpus("O O", "O O", "There is nothing to find, and nothing is predicted."),
    corpus("B-PER O", "B-LOC O", "The only entity has the wrong type."),
]
ONE_SIDE_EMPTY = [
    corpus("B-PER O", "O O", "Nothing is predicted."),
    corpus("O O", "B-PER O", "There is nothing to find."),
    case([], [], note="There are no sentences."),
]
POOLED = corpus(
    "B-PER O B-PER O | B-PER O O O",
    "B-PER O O O | O O B-PER O",
    "Counts are pooled over the sentences, and an entity belongs to its own sentence.",
)
HYPHENS = corpus("B-art-film O B-art-book", "B-art-film O B-art-film", "These are two types with hyphens.")


def long_sentence(bio_decode):
    """The entity comes after 1,200 other tokens."""
    return bio_decode(["O"] * 1200 + ["B-PER", "I-PER", "O"])


def long_entity(span_f1):
    """An entity of 20 tokens is predicted one token short, and an entity of one token is found."""
    gold = ["B-LOC", "B-ORG"] + ["I-ORG"] * 19 + ["O"]
    pred = ["B-LOC", "B-ORG"] + ["I-ORG"] * 18 + ["O", "O"]
    return span_f1([gold], [pred])


def many_sentences(span_f1):
    """Each of 1,600 sentences is predicted to hold one entity. Only the first 800 have any: that one and a second."""
    gold = [["B-PER", "O", "B-PER"]] * 800 + [["O", "O", "O"]] * 800
    return span_f1(gold, [["B-PER", "O", "O"]] * 1600)


def unequal_examples(adversarial_examples):
    """These are the examples whose two lists differ in length."""
    return [key for key, (gold, pred) in adversarial_examples().items() if len(gold) != len(pred)]


def short_examples(adversarial_examples):
    """In these examples, one wrong label is already more than a tenth of the sentence."""
    return [key for key, (gold, _) in adversarial_examples().items() if len(gold) < 10]


def examples_without_spans(adversarial_examples):
    """In these examples, one side has no span."""
    return [key for key, (gold, pred) in adversarial_examples().items() if {"O"} in (set(gold), set(pred))]


def invalid_examples(adversarial_examples, is_valid_sequence):
    """By your own `is_valid_sequence`, these examples have a side that is not valid BIO."""
    return [key for key, pair in adversarial_examples().items() if not all(map(is_valid_sequence, pair))]


def inaccurate_examples(adversarial_examples, token_accuracy):
    """By your own `token_accuracy`, these examples have too many wrong labels."""
    return [key for key, (gold, pred) in adversarial_examples().items() if token_accuracy([gold], [pred]) < 0.9]


def examples_with_hits(adversarial_examples, span_f1):
    """By your own `span_f1`, a predicted span is exactly right in these examples."""
    return [key for key, (gold, pred) in adversarial_examples().items() if span_f1([gold], [pred])[2] > 0]


CASES = {
    "label_list": [
        case(["LOC", "PER"], note="Two types give five labels."),
        case(["PER", "LOC"], note="The types keep the order given."),
        [case(["PER"], note="One type gives three labels."), case([], note="There are no types.")],
        case(["art-film", "org"], note="A type is any text, and stays as it is."),
    ],
    "is_valid_transition": [
        [
            case("B-PER", "I-PER", note="An entity goes on to its second token."),
            case("B-PER", "B-PER", note="A new entity starts directly after another."),
            case("I-PER", "O", note="An entity ends."),
            case("O", "I-PER", note="There is no entity to continue."),
        ],
        case("I-PER", "I-PER", note="An entity goes on to its third token."),
        case("B-PER", "I-LOC", note="The type changes without a new B- label."),
        [case(None, label, note="The label is on the first token.") for label in ("I-PER", "B-PER")],
        case("B-art-film", "I-art-book", note="These are two types with hyphens."),
        [case(*step) for step in product(["O", "B-LOC", "I-LOC"], ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"])],
        [case(*step, note="The types differ.") for step in [("B-PERSON", "I-PER"), ("B-SUB-LOC", "I-LOC")]],
    ],
    "bio_encode": [
        labelling("One span has two tokens, and the other has one.", [("PER", 0, 2), ("LOC", 3, 4)], 6),
        labelling("The span ends with the sentence.", [("PER", 1, 3)], 3),
        labelling("The spans touch, but share no token.", [("PER", 0, 2), ("PER", 2, 3)], 4),
        labelling("Spans come in any order.", [("LOC", 2, 3), ("PER", 0, 1)], 4),
        [
            case([("PER", 0, 2), ("LOC", 1, 3)], 4, note="The spans share token 1."),
            case([("PER", 2, 2)], 4, note="The span is empty."),
            case([("PER", 2, 5)], 4, note="The span runs past the end."),
            case([("PER", -2, -1)], 4, note="The span starts before the sentence."),
        ],
        [case([], length, note="There are no spans.") for length in (2, 0)],
        labelling("The type has a hyphen, and the span has four tokens.", [("art-film", 0, 4)], 5),
        case([("LOC", 1, 2), ("PER", 0, 3)], 4, note="One span lies inside the other."),
        case([("PER", 0, 1), ("PER", 0, 1)], 2, note="The span is listed twice."),
        case([("PER", 2, 1)], 3, note="The span ends before it starts."),
    ],
    "bio_decode": [
        sentence("B-PER I-PER O B-LOC O", "One entity has two tokens, and the other has one."),
        sentence("O B-LOC O B-PER I-PER", "The last entity ends with the sentence."),
        sentence("O B-PER B-PER O", "Two entities touch."),
        [
            sentence("O B-PER I-LOC O", "An I- label of another type follows an entity."),
            sentence("O I-PER I-PER O", "No B- label comes before these I- labels."),
        ],
        sentence("O B-PER I-LOC I-PER O", "An I- label of another type interrupts an entity."),
        sentence("O B-PER O I-PER O", "An O interrupts an entity."),
        sentence("O B-creative-work O", "The type has a hyphen."),
        sentence("O B-BRAND O", "The type begins with a B."),
        sentence("B-PER I-PER I-PER I-PER O O", "The entity has four tokens."),
        [sentence("", "There are no tokens."), *every_sentence(1), *every_sentence(2)],
        long_sentence,
    ],
    "is_valid_sequence": [
        sentence("B-PER I-PER I-PER O B-LOC O", "Every I- label continues an entity."),
        [
            sentence("O O I-PER O", "An I- label follows an O."),
            sentence("I-PER O", "An I- label is on the first token."),
        ],
        sentence("O B-PER I-LOC O", "The type changes without a new B- label."),
        sentence("O O I-PER", "Only the last label is stray."),
        sentence("", "There are no tokens."),
        sentence("B-PER O I-PER O", "An O interrupts an entity."),
        sentence("B-art-film I-art-book O", "These are two types with hyphens."),
        [*every_sentence(1), *every_sentence(2)],
    ],
    "lenient_decode": [
        sentence("B-PER I-PER O B-LOC O", "No label is stray."),
        sentence("O I-PER I-PER O", "No B- label comes before these I- labels."),
        sentence("O B-PER I-LOC O", "An I- label of another type follows an entity."),
        sentence("I-PER O", "An I- label is on the first token."),
        sentence("O B-PER B-PER O", "Two entities touch."),
        sentence("O B-PER I-PER", "The entity ends with the sentence."),
        sentence("B-PER O I-PER I-PER I-PER O", "An O interrupts an entity."),
        sentence("I-art-film I-art-book O", "These are two types with hyphens."),
        [sentence("", "There are no tokens."), *every_sentence(1), *every_sentence(2)],
    ],
    "bio_to_bioes": [
        conversion("B-PER I-PER I-PER O B-LOC O", "One entity has three tokens, and the other has one."),
        [conversion(text, "The entity ends with the sentence.") for text in ("O B-PER I-PER", "O B-PER")],
        conversion("B-PER B-PER I-PER B-LOC O", "Three entities touch."),
        sentence("O I-PER I-PER O", "This is not valid BIO."),
        [sentence(text, "This is not valid BIO.") for text in ("I-PER O", "B-PER I-LOC O")],
        conversion("B-SUB-ORG O B-ANTI-B I-ANTI-B O", "The types have hyphens, and stay as they are."),
        sentence("", "There are no tokens."),
    ],
    "bioes_to_bio": [
        conversion("B-PER I-PER E-PER O S-LOC O", "One entity has three tokens, and the other has one."),
        conversion("S-PER S-PER O", "Two entities touch."),
        [
            sentence("O E-PER O", "The E- label ends nothing."),
            sentence("O B-PER O", "The entity is never finished."),
        ],
        sentence("O B-PER", "The sentence ends before the entity is finished."),
        sentence("B-PER E-LOC O", "The type changes inside an entity."),
        conversion("S-GPE-S O B-GPE-S E-GPE-S", "The type has a hyphen, and stays as it is."),
        sentence("B-PER E-PER E-PER O", "The entity ends twice."),
        [sentence("", "There are no tokens."), *every_sentence(2, "O S-PER B-PER I-PER E-PER")],
    ],
    "role_labels": [
        case([1], [(1, "A0", 0, 1), (1, "A1", 2, 4)], 4, note="One predicate has two arguments."),
        case([1, 2], [(1, "A0", 0, 1), (2, "A1", 3, 4)], 4, note="Each predicate has an argument of its own."),
        case([2, 1], [(1, "A0", 0, 1), (2, "A1", 3, 4)], 4, note="The predicates are not sorted."),
        case([1, 2], [(1, "A0", 0, 1)], 4, note="The second predicate has no arguments."),
        case([1], [(1, "A0", 3, 4), (1, "A0", 0, 1)], 4, note="Two arguments have the same role."),
        case([1], [(1, "A0", 1, 2)], 4, note="The argument covers its own predicate."),
        case([0, 2], [(0, "A1", 1, 3), (2, "A0", 1, 2)], 3, note="An argument covers another predicate."),
        case([0], [(0, "A0", 1, 3), (0, "A1", 2, 3)], 3, note="Two arguments of one predicate overlap."),
        [case([0], [(0, "A0", *ends)], 3, note="The argument does not fit.") for ends in [(1, 1), (2, 4), (-1, 0)]],
        case([], [], 2, note="There are no predicates."),
    ],
    "token_accuracy": [
        corpus("B-PER I-PER O O B-LOC", "B-PER B-PER O O B-LOC", "Every token counts, with its whole label."),
        corpus("B-PER | O O B-LOC O", "B-PER | O B-LOC O O", "Tokens are pooled over the sentences."),
        [corpus("", "", "The only sentence has no tokens."), case([], [], note="There are no sentences.")],
        UNEQUAL_LENGTHS,
        UNEQUAL_OTHERWISE,
    ],
    "token_f1": [
        corpus("B-PER I-PER O B-LOC I-LOC", "B-PER I-PER O O O", "Half of the entity tokens are found."),
        corpus("B-PER I-PER O B-LOC O", "B-PER B-PER O B-ORG B-ORG", "One prefix and one type are wrong."),
        POOLED,
        NO_HITS,
        UNEQUAL_LENGTHS,
        corpus("I-PER O B-LOC", "I-PER I-LOC O", "A stray I- label counts like any other."),
        ONE_SIDE_EMPTY,
        UNEQUAL_OTHERWISE,
    ],
    "span_f1": [
        corpus("B-PER I-PER O B-PER O", "B-PER I-PER O O O", "One of two entities is found."),
        corpus(
            "B-PER O B-PER I-PER O B-PER O O",
            "B-PER O B-PER O O B-PER I-PER O",
            "One prediction is right, one is too short and one is too long.",
        ),
        corpus("B-PER O B-PER O", "O O B-PER O", "The first entity is missed, and the second is found."),
        corpus("B-PER O B-PER O B-LOC O", "B-PER O B-PER O B-PER O", "The last entity has the wrong type."),
        corpus("B-PER B-PER O B-PER O", "B-PER I-PER O B-PER O", "Two touching entities are predicted as one."),
        POOLED,
        corpus("B-PER O I-PER O", "B-PER O O O", "A stray I- label is in no span."),
        corpus("O B-PER | I-PER O", "O B-PER | O O", "An entity ends with its sentence."),
        NO_HITS,
        UNEQUAL_LENGTHS,
        ONE_SIDE_EMPTY,
        HYPHENS,
        UNEQUAL_OTHERWISE,
        long_entity,
        many_sentences,
    ],
    "per_type_scores": [
        corpus("B-PER O B-LOC O O O", "B-PER O B-LOC O B-PER O", "There is one false alarm, of the type PER."),
        corpus("B-PER I-PER O B-PER O", "B-PER O O B-PER O", "One prediction is too short."),
        POOLED,
        corpus("B-PER O", "B-LOC O", "Each type has spans on one side only."),
        corpus("B-PER O O O", "B-PER O I-LOC O", "A stray I- label is in no span."),
        UNEQUAL_LENGTHS,
        ONE_SIDE_EMPTY,
        HYPHENS,
        UNEQUAL_OTHERWISE,
    ],
    "adversarial_examples": [
        scenario(unequal_examples, view=bool),
        scenario(short_examples, view=bool),
        scenario(examples_without_spans, view=bool),
        scenario(invalid_examples, view=bool),
        scenario(inaccurate_examples, view=bool),
        scenario(examples_with_hits, view=bool),
    ],
}
