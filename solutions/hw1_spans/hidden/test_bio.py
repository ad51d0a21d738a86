from itertools import product

from label_table import aligned
from span_cases import ODD, every_triple, fill, kinds, long_sentence, odd_sentence, ordinary
from span_oracles import is_valid, spell, strict_spans

from seqcheck import exercise, expect, expect_error, fail, plain


def check_list(student, types):
    wanted = ["O"] * (2 * len(types) + 1)
    wanted[1::2], wanted[2::2] = ["B-" + kind for kind in types], ["I-" + kind for kind in types]
    expect(
        student.label_list(list(types)), wanted, f"{len(types)} type(s) give {len(wanted)} labels, in the order given."
    )


@exercise("label_list", weight=2)
def test_list_sizes(student, rng):
    """Few types and many, in alphabetical order"""
    for count in (1, 2, 10):
        check_list(student, sorted(kinds(rng, count)))


@exercise("label_list")
def test_list_many(student):
    """More than a thousand types"""
    check_list(student, [f"T{number:04}" for number in range(1030)])


@exercise("label_list", weight=2)
def test_list_order(student, rng):
    """Types keep the order given"""
    expect(student.label_list(["PER", "ORG", "LOC"]), ["O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC"])
    check_list(student, kinds(rng, 10))


@exercise("label_list", promises=True)
def test_list_edges(student):
    """No types, unusual type names, and the argument is left unchanged"""
    check_list(student, [])
    check_list(student, sorted({kind for pair in ODD for kind in pair}))
    student.label_list(["PER", "LOC", "ORG"])  # Unsorted, to catch a sort in place.


def check_step(student, previous, label):
    before = [] if previous is None else ["O"] if previous == "O" else ["B" + previous[1:], previous]
    wanted = is_valid([*before, label])
    place = "on the first token" if previous is None else f"after {previous}"
    expect(student.is_valid_transition(previous, label), wanted, f"{label} is {'' if wanted else 'not '}valid {place}.")


def check_steps(student, types, previous, labels):
    """The usual steps out of a B- label, then every step from `previous` to `labels`."""
    for step in [fill("Bx Ix", types), fill("Bx Iy", types), *product(previous, labels)]:
        check_step(student, *step)


@exercise("is_valid_transition", weight=2)
def test_step_after_begin(student, rng):
    """Every label after a B- label, and after O"""
    types = kinds(rng)
    check_steps(student, types, fill("By O", types), fill("O Bx Ix By Iy", types))


@exercise("is_valid_transition", weight=2)
def test_step_after_inside(student, rng):
    """Every label after an I- label"""
    types = kinds(rng)
    check_steps(student, types, fill("Ix", types), fill("O Bx Ix By Iy", types))


@exercise("is_valid_transition")
def test_step_first(student, rng):
    """Every label on the first token"""
    types = kinds(rng)
    check_steps(student, types, [None], fill("O Bx Ix", types))


@exercise("is_valid_transition")
def test_step_odd(student):
    """Types with hyphens, and types that resemble each other"""
    for types in ODD:
        check_steps(student, types, fill("Iy", types), fill("Ix", types))
    check_steps(student, ["O", "I"], ["O"], ["I-O", "B-I-X"])


def check_encode(student, spans, length):
    wanted = spell(spans, length)
    if wanted is None:
        expect_error(ValueError, student.bio_encode, list(spans), length)
    else:
        labels = student.bio_encode(list(spans), length)
        expect(labels, wanted, lambda: aligned(expected=wanted, yours=labels))


def check_encodes(student, rng, *sentences):
    for labels in (ordinary(rng), *sentences):
        check_encode(student, strict_spans(labels), len(labels))


@exercise("bio_encode", weight=3)
def test_encode_ordinary(student, rng):
    """Spans of several types and lengths"""
    check_encodes(student, rng, ordinary(rng), ["B-PER", "I-PER", "O", "O", "B-ORG", "O"])


@exercise("bio_encode", weight=2)
def test_encode_touching(student, rng):
    """Spans that touch each other or the ends of the sentence, in short and long sentences"""
    patterns = ["Bx", "Bx Ix Ix", "Bx Bx Ix By Iy By"]
    check_encodes(student, rng, *(fill(pattern, kinds(rng)) for pattern in patterns), every_triple(rng)[:280])


@exercise("bio_encode", weight=2, at_most=0.8, promises=True)
def test_encode_order(student, rng):
    """Spans in any order, and the list is left unchanged"""
    for labels in (ordinary(rng), fill("O Bx Ix Bx By Iy By O", kinds(rng))):
        first, second, third, fourth = strict_spans(labels)
        check_encode(student, [fourth, third, second, first], len(labels))
        check_encode(student, [third, first, fourth, second], len(labels))


@exercise("bio_encode")
def test_encode_edges(student, rng):
    """No spans, no tokens, and unusual type names"""
    check_encodes(student, rng, ["O", "O", "O"], [], odd_sentence("Bx Ix O"))


@exercise("bio_encode", weight=2)
def test_encode_range(student, rng):
    """ValueError for a span that is empty, reversed or outside the sentence"""
    check_encodes(student, rng)
    (kind, other), n = kinds(rng), int(rng.integers(7, 12))
    for start, end in [(3, 3), (0, 0), (5, 3), (-1, 1), (-3, -1), (n - 1, n + 1), (n, n + 1)]:
        check_encode(student, [(kind, start, end)], n)
    check_encode(student, [(other, 1, 2), (kind, 3, n + 1)], n)
    check_encode(student, [(other, 1, 2), (kind, 3, 3), (other, 4, 5)], n)
    check_encode(student, [(kind, 0, 1)], 0)


@exercise("bio_encode", weight=2)
def test_encode_overlap(student, rng):
    """ValueError for spans that cross, nest or repeat, in either order"""
    check_encodes(student, rng)
    (kind, other), at = kinds(rng), int(rng.integers(1, 5))
    span, far = (kind, at + 1, at + 5), (other, at + 8, at + 9)
    for rival in [(other, at + 4, at + 6), (other, at + 2, at + 3), (other, at + 1, at + 2), (kind, at, at + 2)]:
        check_encode(student, [span, rival], at + 10)
        check_encode(student, [rival, far, span], at + 10)
    check_encode(student, [far, far], at + 10)


@exercise("bio_encode", at_most=0.75)
def test_encode_long(student, rng):
    """Hundreds of spans, and a span of a thousand tokens"""
    labels = long_sentence(kinds(rng))
    expect(student.bio_encode(strict_spans(labels), len(labels)), labels)


def check_decode(student, *sentences):
    for labels in sentences:
        expect(student.bio_decode(list(labels)), strict_spans(labels), lambda labels=labels: aligned(labels=labels))


@exercise("bio_decode", weight=2)
def test_decode_ordinary(student, rng):
    """Spans of several types and lengths"""
    check_decode(student, ordinary(rng), ordinary(rng))
    expect(student.bio_decode(["B-PER", "I-PER", "O", "O", "B-ORG", "O"]), [("PER", 0, 2), ("ORG", 4, 5)])


@exercise("bio_decode", weight=2)
def test_decode_ends(student, rng):
    """Spans on the first and the last token"""
    patterns = ["Bx", "Bx Ix Ix", "O Bx", "Bx Ix O By Iy", "Bx Ix Ix O By", "Bx O"]
    check_decode(student, ordinary(rng), *(fill(pattern, kinds(rng)) for pattern in patterns))
    check_decode(student, ["B-PER", "I-PER", "O", "O", "B-ORG", "O", "B-LOC", "I-LOC"])


@exercise("bio_decode", weight=2, at_most=0.4)
def test_decode_touching(student, rng):
    """Spans that touch, of the same type and of different types"""
    check_decode(student, ordinary(rng), fill("O Bx Bx Ix Bx Ix Ix By Bx By Iy By O", kinds(rng)))


@exercise("bio_decode", at_most=0.4)
def test_decode_starts(student, rng):
    """The starts alone: every B- label opens a span, and no I- label does"""
    labels = [*ordinary(rng), *fill("O Ix Ix O O Bx Ix Iy O O Iy O", kinds(rng))]
    spans = plain(student.bio_decode(labels))
    if not isinstance(spans, list) or not all(isinstance(span, list) and len(span) == 3 for span in spans):
        fail("The result should be a list of (type, start, end).", actual=spans)
    expect([span[1] for span in spans], [span[1] for span in strict_spans(labels)], aligned(labels=labels))


@exercise("bio_decode", weight=3)
def test_decode_stray(student, rng):
    """Stray I- labels: first, after O, and inside a span of another type"""
    patterns = ["Ix Ix", "Ix O Bx O", "O Bx O Ix Ix O", "O Bx Iy O", "O Bx Ix Iy Ix O", "O Ix Bx Ix O Iy"]
    check_decode(student, ordinary(rng), *(fill(pattern, kinds(rng)) for pattern in patterns))


@exercise("bio_decode")
def test_decode_odd(student, rng):
    """Types with hyphens, and types that resemble each other"""
    check_decode(student, ordinary(rng), odd_sentence("O Bx Ix O Bx Iy O"))


@exercise("bio_decode", promises=True)
def test_decode_edges(student, rng):
    """No spans, no tokens, and the labels are left unchanged"""
    check_decode(student, ordinary(rng), ["O", "O"], [])
    student.bio_decode(fill("Ix O Bx Iy Bx Ix", kinds(rng)))  # Stray labels, to catch a repair in place.


@exercise("bio_decode", weight=2)
def test_decode_long(student, rng):
    """A long sentence with every run of three labels"""
    check_decode(student, every_triple(rng) + fill("Bx" + " Ix" * 12, kinds(rng)))


@exercise("bio_decode", at_most=0.75)
def test_decode_longest(student, rng):
    """Hundreds of spans, and a span of a thousand tokens"""
    check_decode(student, long_sentence(kinds(rng)))


def check_valid(student, *sentences):
    for labels in sentences:
        expect(student.is_valid_sequence(list(labels)), is_valid(labels), lambda labels=labels: aligned(labels=labels))


def check_patterns(student, rng, *patterns):
    """A valid sentence, an invalid one, and then the patterns."""
    check_valid(student, ordinary(rng), [*ordinary(rng), *fill("Ix O", kinds(rng)), *ordinary(rng)])
    check_valid(student, *(fill(pattern, kinds(rng)) for pattern in patterns))


@exercise("is_valid_sequence", weight=2)
def test_valid_middle(student, rng):
    """Valid sentences, and one invalid step in the middle"""
    check_patterns(student, rng, "Bx Bx Ix By Iy Iy By O", "O Bx Iy O", "O Bx Ix Iy O", "Bx O Ix O", "O By Bx Iy O")


@exercise("is_valid_sequence", weight=2)
def test_valid_ends(student, rng):
    """An invalid label on the first, the second or the last token"""
    check_patterns(student, rng, "Ix", "Bx", "Ix Ix O", "Ix O Bx Ix", "O Ix O", "Bx Ix O Iy", "O Bx Iy", "O Bx Ix")


@exercise("is_valid_sequence", promises=True)
def test_valid_edges(student, rng):
    """No tokens, unusual type names, and the labels are left unchanged"""
    check_patterns(student, rng, "", "O")
    check_valid(student, odd_sentence("Bx Ix O"), *(fill("Bx Iy", types) for types in ODD), ["B-PERSON", "I-PER"])


@exercise("is_valid_sequence", weight=0.5, at_most=0.75)
def test_valid_long(student, rng):
    """More than a thousand tokens, with and without a stray label near the end"""
    labels = long_sentence(kinds(rng))
    check_valid(student, labels, [*labels, *fill("Ix O", kinds(rng))])
