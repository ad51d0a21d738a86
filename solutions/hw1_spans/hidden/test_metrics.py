"""The four scores take the same inputs, so they share their checks."""

from label_table import aligned
from span_cases import every_triple, kinds, odd_sentence, paired, tagged
from span_oracles import entity_scores, strict_spans, token_scores, type_scores

from seqcheck import exercise, expect, expect_error, fail, plain


def accuracy(gold, pred):
    wanted, given = (
        {(row, *item) for row, labels in enumerate(side) for item in enumerate(labels)} for side in (gold, pred)
    )
    return len(wanted & given) / max(len(wanted), 1)


ORACLES = {
    "token_accuracy": accuracy,
    "token_f1": token_scores,
    "span_f1": entity_scores,
    "per_type_scores": type_scores,
}

NOTHING = [[], [" / "], ["O O / O O"], ["Bx O / O O"], ["O O / Bx O"], ["Bx O / O Bx"], ["Ix / Ix"]]
POOLED = ["Bx / Bx", " / ", "Bx O By O Bx Ix / Bx O O O O O", "O O / O O", "O By / O O", "O O O / O By O"]
STRAY = ["O Bx Ix O / O Ix Ix O", "O Ix O / O Bx O", "Iy Iy O / Iy Iy O", "Bx O O / Bx Iy Ix", "O O / O Iy"]
TOUCHING = ["O Bx Bx O / O Bx Ix O", "O Bx Ix Ix O / O Bx Bx Bx O", "O By By Iy Bx O / O By By Iy Bx O"]
# The same offsets recur in several sentences, and one sentence would continue the span that ends the one before.
APART = ["Bx O / O O", "O O / Bx O", "O Bx / O Bx", "O Bx / O Bx", "O O By / O O By", "O O / Iy O"]


def check(student, name, gold, pred):
    def note():
        tables = [aligned(gold=wanted, pred=given) for wanted, given in zip(gold, pred)]
        if name in ("span_f1", "per_type_scores"):
            spans = (f"\ngold spans: {strict_spans(a)}\npred spans: {strict_spans(b)}" for a, b in zip(gold, pred))
            tables = [table + lines for table, lines in zip(tables, spans)]
        return "\n\n".join(tables)

    wanted = ORACLES[name](gold, pred)
    expect(getattr(student, name)([*map(list, gold)], [*map(list, pred)]), wanted, note)


def check_cases(student, name, rng, *cases):
    """An ordinary corpus, then each case."""
    check(student, name, *tagged(rng))
    for pieces in cases:
        check(student, name, *paired(pieces, kinds(rng)))


def check_lengths(student, name, rng):
    gold, pred = tagged(rng)
    check(student, name, gold, pred)
    for sides in [
        (gold, pred[:-1]),
        (gold, [*pred[:-1], pred[-1][:-1]]),
        (gold, [pred[0][:-1], ["O", *pred[1]], pred[2]]),
        ([], [[]]),
        ([["O"]], [[]]),
    ]:
        expect_error(ValueError, getattr(student, name), *sides)
        expect_error(ValueError, getattr(student, name), *sides[::-1])


def check_odd(student, name):
    check(student, name, [odd_sentence("Bx Ix O Bx O Bx O")], [odd_sentence("Bx Ix O By O O O")])
    check(student, name, [odd_sentence("Bx O O")], [odd_sentence("Bx Iy O")])


@exercise("token_accuracy", weight=2)
def test_accuracy_sentence(student, rng):
    """One sentence at a time, where O counts and so does the prefix"""
    check(student, "token_accuracy", *tagged(rng, cuts=[]))
    for piece, wanted in [("Bx Ix O", 1.0), ("Bx Bx O", 2 / 3), ("Bx Ix Ix", 2 / 3)]:
        expect(student.token_accuracy(*paired([f"Bx Ix O / {piece}"], ["PER"])), wanted)
    expect(student.token_accuracy([["B-LOC", "I-LOC"]], [["I-LOC", "I-LOC"]]), 1 / 2)


@exercise("token_accuracy", weight=3)
def test_accuracy_pooled(student, rng):
    """Sentences of unequal lengths are pooled"""
    check_cases(student, "token_accuracy", rng, POOLED, STRAY)
    check(student, "token_accuracy", [every_triple(rng), ["O"]], [every_triple(rng), ["O"]])


@exercise("token_accuracy")
def test_accuracy_nothing(student, rng):
    """No tokens, nothing right, and unusual type names"""
    check_cases(student, "token_accuracy", rng, *NOTHING)
    check_odd(student, "token_accuracy")


@exercise("token_accuracy", weight=2, promises=True)
def test_accuracy_lengths(student, rng):
    """ValueError on unequal lengths, and the arguments are left unchanged"""
    check_lengths(student, "token_accuracy", rng)


@exercise("token_f1", weight=2)
def test_tokens_sentence(student, rng):
    """One sentence with missed, spurious and mistyped tokens"""
    for _ in range(2):
        check(student, "token_f1", *tagged(rng, cuts=[]))


@exercise("token_f1", weight=2)
def test_tokens_pooled(student, rng):
    """Sentences and types are pooled"""
    check_cases(student, "token_f1", rng, POOLED)


@exercise("token_f1", weight=2)
def test_tokens_prefix(student, rng):
    """The whole label must match, and a stray I- counts"""
    check_cases(student, "token_f1", rng, STRAY, TOUCHING)
    check_odd(student, "token_f1")


@exercise("token_f1")
def test_tokens_nothing(student, rng):
    """Zero denominators"""
    check_cases(student, "token_f1", rng, *NOTHING)


@exercise("token_f1", promises=True)
def test_tokens_lengths(student, rng):
    """ValueError on unequal lengths, and the arguments are left unchanged"""
    check_lengths(student, "token_f1", rng)


@exercise("span_f1", weight=3)
def test_spans_sentence(student, rng):
    """F1 on one sentence at a time: type, start and end must all match"""
    pieces = ["Bx Ix O O By", "Bx Bx O O By", "Bx Ix Ix O By"]
    for gold, pred in [tagged(rng, cuts=[]), *(paired([f"Bx Ix O O By / {piece}"], kinds(rng)) for piece in pieces)]:
        wanted = entity_scores(gold, pred)[2]
        match plain(student.span_f1(gold, pred)):
            case [_, _, f1]:
                expect(f1, wanted)
            case _:
                fail("The result is not (precision, recall, f1).")


@exercise("span_f1", weight=3)
def test_spans_pooled(student, rng):
    """Sentences and types are pooled, and a span belongs to its own sentence"""
    check_cases(student, "span_f1", rng, POOLED, APART)


@exercise("span_f1", weight=2)
def test_spans_touching(student, rng):
    """Entities that are merged or split, and unusual type names"""
    check_cases(student, "span_f1", rng, TOUCHING)
    check_odd(student, "span_f1")


@exercise("span_f1", weight=2)
def test_spans_stray(student, rng):
    """Stray I- labels on either side, in short and long sentences"""
    check_cases(student, "span_f1", rng, STRAY)
    gold = every_triple(rng)[:120]
    check(student, "span_f1", [gold], [[label if rng.random() < 0.8 else rng.choice(gold).item() for label in gold]])


@exercise("span_f1", weight=2)
def test_spans_nothing(student, rng):
    """Zero denominators, and partly right entities that score 0"""
    check_cases(student, "span_f1", rng, *NOTHING)
    for piece in ["Bx Ix O / Bx Bx O", "Bx Ix O / Bx Ix Ix", "By Iy / Iy Iy"]:
        expect(student.span_f1(*paired([piece], ["PER", "LOC"])), (0.0, 0.0, 0.0))


@exercise("span_f1", weight=2, promises=True)
def test_spans_lengths(student, rng):
    """ValueError on unequal lengths, and the arguments are left unchanged"""
    check_lengths(student, "span_f1", rng)


@exercise("per_type_scores", weight=3)
def test_types_sentence(student, rng):
    """Each type is charged only for its own missed and spurious spans"""
    check(student, "per_type_scores", *tagged(rng, cuts=[]))
    check(student, "per_type_scores", *paired(["Bx O By O O / Bx O By O Bx"], kinds(rng)))


@exercise("per_type_scores", weight=2)
def test_types_pooled(student, rng):
    """Sentences are pooled, and a span belongs to its own sentence"""
    check_cases(student, "per_type_scores", rng, POOLED, APART)


@exercise("per_type_scores", weight=2)
def test_types_keys(student, rng):
    """Types that have spans on one side only, or on neither"""
    check_cases(student, "per_type_scores", rng, *NOTHING, ["Bx O By / Bx O O"], ["Bx O O / Bx O By"])


@exercise("per_type_scores", weight=2)
def test_types_stray(student, rng):
    """Stray I- labels, touching spans, and unusual type names"""
    check_cases(student, "per_type_scores", rng, STRAY, TOUCHING)
    check_odd(student, "per_type_scores")


@exercise("per_type_scores", promises=True)
def test_types_lengths(student, rng):
    """ValueError on unequal lengths, and the arguments are left unchanged"""
    check_lengths(student, "per_type_scores", rng)
