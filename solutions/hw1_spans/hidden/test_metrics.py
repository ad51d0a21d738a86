"""The four scores take the same inputs, so they share their checks."""

import pytest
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
# What every real corpus has, beside the errors of `tagged`: recurring offsets, touching entities and a stray label.
USUAL = ["Bx O / O O", "O O / Bx O", "O Bx O / O Bx O", "O Bx O / O Bx O", "O Bx Bx O / O Bx Ix O", "O Bx O / O Ix O"]
# More sentences than any round limit or batch holds. The first ones, the bulk and the last ones score differently.
MANY = ["Bx O By / Bx O O"] * 20 + ["Bx O / Bx O"] * 1010 + ["By O Bx O O O / By O O O By O"] * 45
PARTS = ["precision", "recall", "f1"]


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


def part_of(scores, part):
    """One of the three scores, or that one for each type."""
    match scores:
        case [_, _, _]:
            return scores[PARTS.index(part)]
        case dict():
            return {kind: part_of(row, part) for kind, row in scores.items()}
    fail("Scores should come as (precision, recall, f1).", actual=scores)


def check_parts(student, name, gold, pred, *parts):
    wanted, given = ORACLES[name](gold, pred), plain(getattr(student, name)(gold, pred))
    for part in parts:
        expect(part_of(given, part), part_of(wanted, part), f"This is the {part}.")


def check_usual(student, name, rng, part):
    """One score alone, on a corpus with every usual kind of error and no rare one."""
    types = kinds(rng)
    gold, pred = (first + rest for first, rest in zip(tagged(rng, types=types), paired(USUAL, types)))
    check_parts(student, name, gold, pred, part)
    check_parts(student, name, pred, gold, part)


def check_long(student, name, rng, *lengths):
    """Long entities that are found, or that differ from the prediction only at one end. Short ones follow each."""
    pieces = []
    for length in lengths:
        inside = " Ix" * (length - 2)
        for gold, pred in [("O Bx{} Ix", "O Bx{} Ix"), ("O Bx{} Ix", "O Bx{} O"), ("O Bx{} Ix", "Bx Ix{} Ix")]:
            pieces.append(f"{gold.format(inside)} O By O By O / {pred.format(inside)} O By O O O")
    check(student, name, *paired(pieces, kinds(rng)))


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


@exercise("token_accuracy", at_most=0.3)
def test_accuracy_many(student, rng):
    """More than a thousand sentences are pooled"""
    check(student, "token_accuracy", *paired(MANY, kinds(rng)))


@exercise("token_accuracy", at_most=0.75)
def test_accuracy_long(student, rng):
    """Sentences and entities of more than a thousand tokens"""
    check_long(student, "token_accuracy", rng, 1030)


@exercise("token_f1", weight=9, at_most=0.3)
@pytest.mark.parametrize("part", ["precision", "recall"])
def test_tokens_counts(student, rng, part):
    """One score alone, on an ordinary corpus ({id})"""
    check_usual(student, "token_f1", rng, part)


@exercise("token_f1", weight=3, at_most=0.5)
def test_tokens_f1(student, rng):
    """F1 alone, on a small corpus and a large one"""
    check_usual(student, "token_f1", rng, "f1")
    check_parts(student, "token_f1", *paired(MANY, kinds(rng)), "f1")


@exercise("token_f1", weight=2)
def test_tokens_pooled(student, rng):
    """Sentences and types are pooled"""
    check_cases(student, "token_f1", rng, POOLED)


@exercise("token_f1", weight=2)
def test_tokens_prefix(student, rng):
    """The whole label must match, and a stray I- counts"""
    check_cases(student, "token_f1", rng, STRAY, TOUCHING)
    check_odd(student, "token_f1")


@exercise("token_f1", weight=2)
def test_tokens_nothing(student, rng):
    """Zero denominators"""
    check_cases(student, "token_f1", rng, *NOTHING)


@exercise("token_f1", weight=2, promises=True)
def test_tokens_lengths(student, rng):
    """ValueError on unequal lengths, and the arguments are left unchanged"""
    check_lengths(student, "token_f1", rng)


@exercise("token_f1", at_most=0.3)
def test_tokens_many(student, rng):
    """Precision and recall are pooled over more than a thousand sentences"""
    check_parts(student, "token_f1", *paired(MANY, kinds(rng)), "precision", "recall")


@exercise("token_f1", at_most=0.75)
def test_tokens_long(student, rng):
    """Sentences and entities of more than a thousand tokens"""
    check_long(student, "token_f1", rng, 1030)


@exercise("span_f1", weight=12, at_most=0.3)
@pytest.mark.parametrize("part", ["precision", "recall"])
def test_spans_counts(student, rng, part):
    """One score alone, on an ordinary corpus ({id})"""
    check_usual(student, "span_f1", rng, part)


@exercise("span_f1", weight=4, at_most=0.5)
def test_spans_f1(student, rng):
    """F1 alone, on a small corpus and a large one"""
    check_usual(student, "span_f1", rng, "f1")
    check_parts(student, "span_f1", *paired(MANY, kinds(rng)), "f1")


@exercise("span_f1", at_most=0.6)
def test_spans_ends(student, rng):
    """Both ends must match, in entities of 3 to 14 tokens"""
    check_long(student, "span_f1", rng, 3, 5, 9, 14)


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


@exercise("span_f1", weight=3)
def test_spans_nothing(student, rng):
    """Zero denominators, and partly right entities that score 0"""
    check_cases(student, "span_f1", rng, *NOTHING)
    for piece in ["Bx Ix O / Bx Bx O", "Bx Ix O / Bx Ix Ix", "By Iy / Iy Iy"]:
        expect(student.span_f1(*paired([piece], ["PER", "LOC"])), (0.0, 0.0, 0.0))


@exercise("span_f1", weight=3, promises=True)
def test_spans_lengths(student, rng):
    """ValueError on unequal lengths, and the arguments are left unchanged"""
    check_lengths(student, "span_f1", rng)


@exercise("span_f1", at_most=0.3)
def test_spans_many(student, rng):
    """Precision and recall are pooled over more than a thousand sentences"""
    check_parts(student, "span_f1", *paired(MANY, kinds(rng)), "precision", "recall")


@exercise("span_f1", at_most=0.75)
def test_spans_long(student, rng):
    """Sentences and entities of more than a thousand tokens"""
    check_long(student, "span_f1", rng, 1030)


@exercise("per_type_scores", weight=9, at_most=0.3)
@pytest.mark.parametrize("part", ["precision", "recall"])
def test_types_counts(student, rng, part):
    """One score alone, on an ordinary corpus ({id})"""
    check_usual(student, "per_type_scores", rng, part)


@exercise("per_type_scores", weight=3, at_most=0.5)
def test_types_f1(student, rng):
    """F1 alone, on a small corpus and a large one"""
    check_usual(student, "per_type_scores", rng, "f1")
    check_parts(student, "per_type_scores", *paired(MANY, kinds(rng)), "f1")


@exercise("per_type_scores", weight=2)
def test_types_pooled(student, rng):
    """Sentences are pooled, and a span belongs to its own sentence"""
    check_cases(student, "per_type_scores", rng, POOLED, APART)


@exercise("per_type_scores", weight=3)
def test_types_keys(student, rng):
    """Types that have spans on one side only, or on neither"""
    check_cases(student, "per_type_scores", rng, *NOTHING, ["Bx O By / Bx O O"], ["Bx O O / Bx O By"])


@exercise("per_type_scores", weight=2)
def test_types_stray(student, rng):
    """Stray I- labels, touching spans, and unusual type names"""
    check_cases(student, "per_type_scores", rng, STRAY, TOUCHING)
    check_odd(student, "per_type_scores")


@exercise("per_type_scores", weight=2, promises=True)
def test_types_lengths(student, rng):
    """ValueError on unequal lengths, and the arguments are left unchanged"""
    check_lengths(student, "per_type_scores", rng)


@exercise("per_type_scores", at_most=0.3)
def test_types_many(student, rng):
    """Precision and recall are pooled over more than a thousand sentences"""
    check_parts(student, "per_type_scores", *paired(MANY, kinds(rng)), "precision", "recall")


@exercise("per_type_scores", at_most=0.75)
def test_types_long(student, rng):
    """Sentences and entities of more than a thousand tokens"""
    check_long(student, "per_type_scores", rng, 1030)
