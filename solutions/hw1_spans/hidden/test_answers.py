"""The exercises that take no input: the student's own examples, and the quiz."""

import re
from itertools import product

from label_table import aligned
from quiz_checks import expect_answer
from span_oracles import entity_scores, is_valid, strict_spans

from seqcheck import exercise, fail, plain


def has_boundary_error(gold, pred):
    pairs = product(strict_spans(gold), strict_spans(pred))
    return any(a[0] == b[0] and a != b and a[1] < b[2] and b[1] < a[2] for a, b in pairs)


def has_type_error(gold, pred):
    return any(a[0] != b[0] and a[1:] == b[1:] for a, b in product(strict_spans(gold), strict_spans(pred)))


def has_merge_error(gold, pred):
    return all(a[2:] == b[2:] for a, b in zip(gold, pred)) and len(strict_spans(pred)) < len(strict_spans(gold))


KINDS = {"boundary": has_boundary_error, "type": has_type_error, "merge": has_merge_error}


def check_example(student, key):
    examples = plain(student.adversarial_examples())
    pair = examples.get(key) if isinstance(examples, dict) else None
    if not (isinstance(pair, list) and len(pair) == 2 and all(isinstance(side, list) for side in pair)):
        fail(f'The dict needs a pair (gold, pred) of lists under "{key}".')
    gold, pred = pair
    if not all(isinstance(label, str) and re.fullmatch("O|[BI]-.+", label) for label in gold + pred):
        fail(f'The "{key}" example has something that is not a BIO label.')

    def require(condition, otherwise):
        if not condition:
            fail(f'In the "{key}" example, {otherwise}.\n{aligned(gold=gold[:40], pred=pred[:40])}')

    require(len(gold) == len(pred), "the two lists differ in length")
    require(is_valid(gold) and is_valid(pred), "a sequence is not valid BIO")
    require(strict_spans(gold) and strict_spans(pred), "one side has no span")
    right = sum(a == b for a, b in zip(gold, pred))
    require(10 * right >= 9 * len(gold), f"only {right} of {len(gold)} labels are right")
    require(entity_scores([gold], [pred])[2] == 0, "a predicted span is exactly right, so F1 is above 0")
    require(KINDS[key](gold, pred), "the error is not of that kind")


@exercise("adversarial_examples")
def test_boundary(student):
    """The boundary example"""
    check_example(student, "boundary")


@exercise("adversarial_examples")
def test_type(student):
    """The type example"""
    check_example(student, "type")


@exercise("adversarial_examples")
def test_merge(student):
    """The merge example"""
    check_example(student, "merge")


@exercise("concepts")
def test_repair(student):
    """Question: repair"""
    expect_answer(student, "repair", "c")


@exercise("concepts")
def test_silent(student):
    """Question: silent"""
    expect_answer(student, "silent", "a")


@exercise("concepts")
def test_count(student):
    """Question: count"""
    valid = sum(map(is_valid, product(["O", "B-X", "I-X", "B-Y", "I-Y"], repeat=2)))
    expect_answer(student, "count", valid)


@exercise("concepts")
def test_ends(student):
    """Question: ends"""
    expect_answer(student, "ends", "d")
