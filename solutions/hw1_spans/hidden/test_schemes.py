from label_table import aligned
from seqeval.scheme import IOBES
from span_cases import every_triple, fill, kinds, long_sentence, odd_sentence, ordinary
from span_oracles import is_valid, lenient_spans, spell, strict_spans

from seqcheck import exercise, expect, expect_error


def patterns(rng, *texts):
    return [fill(text, kinds(rng)) for text in texts]


def check_lenient(student, *sentences):
    for labels in sentences:
        spans = student.lenient_decode(list(labels))
        expect(spans, lenient_spans(labels), lambda labels=labels: aligned(labels=labels))


def with_stray(rng):
    """An ordinary sentence that the strict rule reads differently."""
    return [*ordinary(rng), *fill("Ix O", kinds(rng)), *ordinary(rng)]


@exercise("lenient_decode", weight=2, at_most=0.3)
def test_lenient_after_outside(student, rng):
    """Valid spans, and spans that open with I- after O"""
    check_lenient(student, with_stray(rng), *patterns(rng, "O Ix Ix Ix O", "O Bx O Ix Ix O Ix O"))


@exercise("lenient_decode", weight=2)
def test_lenient_change(student, rng):
    """An I- label after another type"""
    check_lenient(student, with_stray(rng), *patterns(rng, "O Bx Iy Iy O", "O Bx Iy Ix O"))


@exercise("lenient_decode", at_most=0.4)
def test_lenient_touching(student, rng):
    """A B- label after the same type"""
    check_lenient(student, with_stray(rng), *patterns(rng, "O Ix Bx Bx Ix Bx O"))


@exercise("lenient_decode", weight=2)
def test_lenient_ends(student, rng):
    """Spans on the first and the last token"""
    check_lenient(student, with_stray(rng), *patterns(rng, "Ix", "Ix Ix", "Ix O Bx", "Bx O Iy", "O Bx Ix"))


@exercise("lenient_decode", promises=True)
def test_lenient_edges(student, rng):
    """No spans, no tokens, unusual type names, and the labels are left unchanged"""
    check_lenient(student, ["O"], [], odd_sentence("O Bx Ix O Ix Iy O"))
    student.lenient_decode(["I-PER", *with_stray(rng)])  # To catch a repair of the first label in place.


@exercise("lenient_decode", weight=2)
def test_lenient_long(student, rng):
    """A long sentence with every run of three labels"""
    check_lenient(student, every_triple(rng))


@exercise("lenient_decode", at_most=0.75)
def test_lenient_longest(student, rng):
    """Hundreds of spans, and a span of a thousand tokens"""
    check_lenient(student, long_sentence(kinds(rng), single="Ix"))


def as_bioes(labels):
    return spell(strict_spans(labels), len(labels), bioes=True)


def check_to_bioes(student, *sentences):
    for labels in sentences:
        if is_valid(labels):
            expect_labels(student.bio_to_bioes(list(labels)), as_bioes(labels), labels)
        else:
            expect_error(ValueError, student.bio_to_bioes, list(labels))


def expect_labels(result, wanted, given):
    expect(result, wanted, lambda: aligned(given=given, expected=wanted, yours=result))


ENDS = ["Bx", "Bx Ix", "Bx Ix Ix", "Bx O By", "Bx O Bx Ix"]
TOUCHING = "O Bx Bx Ix Bx Ix Ix By Bx By Iy By O"


@exercise("bio_to_bioes", weight=2)
def test_bioes_ordinary(student, rng):
    """Spans of one, two and more tokens"""
    check_to_bioes(student, ordinary(rng), ordinary(rng))


@exercise("bio_to_bioes", weight=2)
def test_bioes_ends(student, rng):
    """Spans on the first and the last token"""
    check_to_bioes(student, ordinary(rng), *patterns(rng, *ENDS))


@exercise("bio_to_bioes", weight=2)
def test_bioes_touching(student, rng):
    """Spans that touch"""
    check_to_bioes(student, ordinary(rng), *patterns(rng, TOUCHING))


@exercise("bio_to_bioes", weight=2)
def test_bioes_invalid(student, rng):
    """ValueError for labels that are not valid BIO"""
    check_to_bioes(student, ordinary(rng), with_stray(rng), *patterns(rng, "Ix Bx", "Bx Iy O", "Bx Ix Iy", "Bx O Ix"))


@exercise("bio_to_bioes", at_most=0.8, promises=True)
def test_bioes_edges(student, rng):
    """No spans, no tokens, unusual type names, and the labels are left unchanged"""
    check_to_bioes(student, ["O"], [], odd_sentence("Bx O Bx Ix Ix O"))


def long_pair(rng):
    """One long sentence in BIO and in BIOES."""
    types = kinds(rng)
    return long_sentence(types), long_sentence(types, single="Sx", last="Ey")


@exercise("bio_to_bioes", at_most=0.75)
def test_bioes_long(student, rng):
    """Hundreds of spans, and a span of a thousand tokens"""
    bio, bioes = long_pair(rng)
    expect(student.bio_to_bioes(bio), bioes)


def check_to_bio(student, *sentences):
    for labels in sentences:
        if is_valid(labels, IOBES):
            expect_labels(student.bioes_to_bio(list(labels)), spell(strict_spans(labels, IOBES), len(labels)), labels)
        else:
            expect_error(ValueError, student.bioes_to_bio, list(labels))


@exercise("bioes_to_bio", weight=2)
def test_bio_ordinary(student, rng):
    """Spans of one, two and more tokens"""
    check_to_bio(student, as_bioes(ordinary(rng)), as_bioes(ordinary(rng)))


@exercise("bioes_to_bio", weight=2)
def test_bio_touching(student, rng):
    """Spans that touch each other or the ends of the sentence"""
    check_to_bio(student, *map(as_bioes, [ordinary(rng), *patterns(rng, *ENDS, TOUCHING)]))


@exercise("bioes_to_bio", weight=2)
def test_bio_unopened(student, rng):
    """ValueError for an I- or E- label that continues nothing"""
    texts = ["Ex", "Ix Ex", "O Ex O", "O Ix Ex", "O Sx Ix O", "Sx Ix Ex", "Sx Ex", "Bx Ex Ex", "Bx Ex Ix Ex"]
    check_to_bio(student, as_bioes(ordinary(rng)), *patterns(rng, *texts, "Bx Ey", "Bx Iy Ex", "Bx Ix Ey"))


@exercise("bioes_to_bio", at_most=0.4)
def test_bio_unfinished(student, rng):
    """ValueError for a span that is never finished"""
    check_to_bio(student, as_bioes(ordinary(rng)), *patterns(rng, "O Bx O O", "O Bx Ix O O"))


@exercise("bioes_to_bio", weight=2)
def test_bio_cut_off(student, rng):
    """ValueError for a span that the next span, or the end of the sentence, cuts off"""
    texts = ["Bx", "O Bx Ix", "Bx O", "Bx Sx", "Bx Bx Ex", "Bx Ix By Ey", "Bx O Ex", "Bx Sx Ex"]
    check_to_bio(student, as_bioes(ordinary(rng)), *patterns(rng, *texts))


@exercise("bioes_to_bio", promises=True)
def test_bio_edges(student, rng):
    """No spans, no tokens, unusual type names, and the labels are left unchanged"""
    check_to_bio(student, ["O"], [], odd_sentence("Sx O Bx Ix Ex O"))


@exercise("bioes_to_bio", at_most=0.75)
def test_bio_long(student, rng):
    """Hundreds of spans, and a span of a thousand tokens"""
    bio, bioes = long_pair(rng)
    expect(student.bioes_to_bio(list(bioes)), bio)
    expect_error(ValueError, student.bioes_to_bio, [*bioes, "E-PER", "O"])


def check_roles(student, predicates, arguments, length):
    frames = {place: [("V", place, place + 1)] for place in predicates}
    for place, *span in arguments:
        frames[place].append(tuple(span))
    wanted = [spell(spans, length) for spans in frames.values()]
    if None in wanted:
        expect_error(ValueError, student.role_labels, list(predicates), list(arguments), length)
        return
    rows = student.role_labels(list(predicates), list(arguments), length)

    def note():
        tables = (f"Predicate at {place}:\n{aligned(expected=a, yours=b)}" for place, a, b in zip(frames, wanted, rows))
        return "\n".join(tables)

    expect(rows, wanted, note)


def control_sentence(rng):
    """Two predicates that share an argument. The second lies inside an argument of the first."""
    first = int(rng.integers(2, 5))
    second, end = first + int(rng.integers(2, 4)), first + int(rng.integers(6, 9))
    arguments = [(first, "A0", 0, first), (first, "A1", first + 1, end), (second, "A0", 0, first)]
    return [first, second], [*arguments, (second, "A2", second + 1, end - 1)], end + 1


@exercise("role_labels", weight=3)
def test_roles_shared(student, rng):
    """Predicates that share arguments, or lie inside each other's arguments"""
    for _ in range(3):
        check_roles(student, *control_sentence(rng))


@exercise("role_labels", weight=2, promises=True)
def test_roles_order(student, rng):
    """Predicates and arguments in any order, and both lists are left unchanged"""
    (first, second), (a, b, c, d), length = control_sentence(rng)
    check_roles(student, [second, first], [b, d, a, c], length)
    check_roles(student, [first, second], [d, b, c, a], length)


@exercise("role_labels", weight=2)
def test_roles_edges(student, rng):
    """No predicates, a predicate without arguments, and a role that occurs twice"""
    predicates, arguments, length = control_sentence(rng)
    check_roles(student, [0, *predicates, length - 1], arguments, length)
    check_roles(student, [], [], 3)
    check_roles(student, [0], [(0, "ARGM-TMP", 1, 3), (0, "ARGM-TMP", 3, 4)], 4)


@exercise("role_labels", weight=2)
def test_roles_invalid(student, rng):
    """ValueError for an argument that is empty, is out of range, or overlaps its predicate or a fellow argument"""
    predicates, arguments, length = control_sentence(rng)
    check_roles(student, predicates, arguments, length)
    second = predicates[1]
    for span in [(second, second + 1), (second - 1, second + 1), (1, 2), (length - 1, length + 1), (-1, 0)]:
        check_roles(student, predicates, [*arguments, (second, "A3", *span)], length)
    check_roles(student, predicates, [(second, "A3", second - 1, second - 1), *arguments], length)


@exercise("role_labels", at_most=0.75)
def test_roles_long(student, rng):
    """A dozen predicates in a sentence of more than a thousand tokens"""
    predicates = list(range(1030 + int(rng.integers(5)), 1060, 2))[:12]
    arguments = [(place, "A0", 1, place) for place in predicates]
    rows = [["O", "B-A0", *["I-A0"] * (place - 2), "B-V", *["O"] * (1059 - place)] for place in predicates]
    expect(student.role_labels(predicates, arguments, 1060), rows)
