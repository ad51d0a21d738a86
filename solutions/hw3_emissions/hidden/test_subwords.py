"""Cases are built word by word, so the right answers are known without searching for first pieces."""

from seqcheck import exercise, expect, plain

LONG = 520  # words


def layout(runs):
    """Turn runs of (word or None, number of pieces) into word ids, and the position of each word's first piece."""
    word_ids, starts = [], {}
    for word, pieces in runs:
        if word is not None and pieces:
            starts[word] = len(word_ids)
        word_ids += [word] * pieces
    return word_ids, starts


def sentence(counts, before=1, after=1):
    return [(None, before), *enumerate(counts), (None, after)]


def split_words(rng):
    return [sentence(rng.permutation([1, 1, 2, 3, 5]).tolist()) for _ in range(3)] + [sentence([3, 1, 2])]


def special_tokens(rng):
    counts = rng.permutation([1, 2, 3]).tolist()
    between = [run for word, count in enumerate(counts) for run in [(word, count), (None, word + 1)]]
    return [sentence(counts, 0, 0), sentence([2, 1], 0, 4), sentence(counts, 3, 0), between, [(None, 2)], []]


def missing_words(rng):
    pieces = int(rng.integers(2, 4))
    return [sentence(counts) for counts in ([pieces, 1, 0, 0], [1, 0, pieces, 0, 0, 1], [0, 0, pieces, 1])]


def long_word_ids():
    """Two pieces for each word. Past 256, equal ints are not one object."""
    return [None, *(piece // 2 for piece in range(2 * LONG)), None]


def columns(**rows):
    return "\n".join(f"{name:<9}" + "".join(f"{cell!s:>6}" for cell in plain(row)) for name, row in rows.items())


def check_align(student, runs, word_labels):
    word_ids, starts = layout(runs)
    expected = [-100] * len(word_ids)
    for word, start in starts.items():
        expected[start] = word_labels[word]
    actual = student.align_labels(list(word_ids), list(word_labels))
    expect(actual, expected, lambda: columns(word_ids=word_ids, expected=expected, yours=actual))


def check_words(student, runs, piece_labels):
    word_ids, starts = layout(runs)
    piece_labels = piece_labels[: len(word_ids)]
    first = ["^" if place in starts.values() else "" for place in range(len(word_ids))]
    actual = student.labels_to_words(list(word_ids), list(piece_labels))
    note = columns(word_ids=word_ids, labels=piece_labels, first=first)
    expect(actual, [piece_labels[start] for start in starts.values()], note)


def align_all(student, rng, cases):
    for runs in cases:
        check_align(student, runs, rng.permutation(sum(word is not None for word, _ in runs)).tolist())


def words_all(student, rng, cases):
    for runs in cases:
        check_words(student, runs, rng.permutation(sum(pieces for _, pieces in runs)).tolist())


@exercise("align_labels", weight=3)
def test_align_split(student, rng):
    """Words of one to five pieces"""
    align_all(student, rng, split_words(rng))


@exercise("align_labels", weight=2, at_most=0.4)
def test_align_repeats(student, rng):
    """Neighbouring words with the same label"""
    label = int(rng.integers(1, 7))
    check_align(student, sentence([2, 1, 1, 3, 2]), [0, 0, label, label, label])


@exercise("align_labels", at_most=0.7)
def test_align_long(student, rng):
    """A sentence of over 1,000 pieces"""
    labels = rng.integers(0, 3, LONG).tolist()
    actual = student.align_labels(long_word_ids(), list(labels))
    expect(actual, [-100, *(piece for label in labels for piece in (label, -100)), -100])


@exercise("align_labels")
def test_align_special(student, rng):
    """No special tokens, many of them, nothing else, and no pieces at all"""
    align_all(student, rng, special_tokens(rng))


@exercise("align_labels")
def test_align_missing(student, rng):
    """Words that were cut off or dropped"""
    align_all(student, rng, missing_words(rng))


@exercise("align_labels", promises=True)
def test_align_unchanged(student, rng):
    """The labels are right and the arguments are left unchanged"""
    first, second = rng.permutation(7)[:2].tolist()
    actual = student.align_labels([None, 0, 0, 1, None], [first, second])
    expect(actual, [-100, first, -100, second, -100])


@exercise("labels_to_words", weight=3)
def test_words_split(student, rng):
    """Predictions for words of one to five pieces"""
    words_all(student, rng, split_words(rng))


@exercise("labels_to_words", weight=2, at_most=0.4)
def test_words_repeats(student, rng):
    """Neighbouring words with the same label, and labels of -100"""
    label = int(rng.integers(1, 7))
    check_words(student, sentence([2, 1, 1, 2]), [0, label, label, label, 0, 0, label, 0])
    check_words(student, sentence([3, 1, 2]), [-100, label, -100, -100, 0, label, -100, -100])


@exercise("labels_to_words")
def test_words_special(student, rng):
    """No special tokens, many of them, nothing else, and no pieces at all"""
    words_all(student, rng, special_tokens(rng))


@exercise("labels_to_words")
def test_words_missing(student, rng):
    """Words that were cut off or dropped"""
    words_all(student, rng, missing_words(rng))


@exercise("labels_to_words", promises=True)
def test_words_unchanged(student, rng):
    """The labels are right and the arguments are left unchanged"""
    labels = rng.permutation(7)[:5].tolist()
    expect(student.labels_to_words([None, 0, 0, 1, None], list(labels)), labels[1::2])


@exercise("labels_to_words", at_most=0.7)
def test_words_long(student, rng):
    """A sentence of over 1,000 pieces"""
    labels = rng.integers(0, 7, 2 * LONG + 2).tolist()
    expect(student.labels_to_words(long_word_ids(), list(labels)), labels[1:-1:2])
