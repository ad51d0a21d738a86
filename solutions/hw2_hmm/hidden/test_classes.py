"""The unknown-word model."""

from collections import Counter

from hmm_cases import MANY, pick, random_corpus
from hmm_checks import FIELDS, check_estimates

from seqcheck import exercise, expect

# Words are built from parts whose kind is known, so no test needs to classify a character.
LOWER, UPPER, DIGITS, SYMBOLS = "abegnrsz", "ABEGNRSZ", "0123456789", "#@-.'$_"


def classes(word):
    kinds = {**dict.fromkeys(UPPER + "ÉЖDFT", "capital"), **dict.fromkeys(SYMBOLS + ",¿", "symbol")}
    shape = "digit" if set(word) & set(DIGITS) else kinds.get(word[0], "lower")
    return [f"<{shape}:{''.join(list(word)[-2:]).lower()}>", f"<{shape}>"]


def spell(rng, *alphabets):
    return "".join(pick(rng, list(alphabet), 1)[0] for alphabet in alphabets)


def check_classes(student, words):
    for word in words:
        expect(student.word_classes(word), classes(word), f'The word is "{word}".')


def plain_words(rng):
    return [spell(rng, first, *[LOWER] * length) for first in (LOWER, UPPER, DIGITS, SYMBOLS) for length in (2, 6)]


@exercise("word_classes", weight=3)
def test_classes_shapes(student, rng):
    """Words of each shape"""
    check_classes(student, [*plain_words(rng), spell(rng, *[DIGITS] * 4), spell(rng, *[SYMBOLS] * 3)])


@exercise("word_classes", weight=2)
def test_classes_mixed(student, rng):
    """Words that mix cases, digits and symbols"""
    alphabets = (LOWER, UPPER, DIGITS, SYMBOLS)
    check_classes(student, [spell(rng, a, b, LOWER, LOWER) for a in alphabets for b in alphabets])
    check_classes(student, [spell(rng, a, a, b) for a in alphabets for b in alphabets])


@exercise("word_classes")
def test_classes_short(student, rng):
    """Words of one or two characters, and letters outside English"""
    short = [spell(rng, *[alphabet] * length) for alphabet in (LOWER, UPPER, DIGITS, SYMBOLS) for length in (1, 2)]
    check_classes(student, [*short, "ÉTÉ", "über", "Жук", "東京都", "¿qué"])


def rare_corpus(rng):
    """Adds words that occur 1 to 4 times, across tags and sentences or within one, and share some classes."""
    sentences = random_corpus(rng, count=4)
    tags = sorted({tag for _, tag in sentences[0]})
    for times in (1, 1, 2, 3, 4):
        word = spell(rng, LOWER, LOWER, LOWER) + "x" * times + "ed"
        for i in range(times):
            sentences[i].insert(1, (word, tags[i % 3]))
    new = [spell(rng, first, LOWER, LOWER) for first in (UPPER, DIGITS, SYMBOLS)]
    return [*sentences, list(zip(new, tags)), [("twice", tags[0])] * 2, [("Twice", tags[1]), ("Twice", tags[2])]]


def check_class_hmm(hmm, sentences, alpha, rare, fields=FIELDS, exact_zeros=True):
    frequency = Counter(word for sentence in sentences for word, _ in sentence)
    extra = [(name, tag) for s in sentences for word, tag in s if frequency[word] <= rare for name in classes(word)]
    check_estimates(hmm, sentences, alpha, fields, extra, exact_zeros)


def check_fits(student, rng, settings, fields):
    for alpha, rare in settings:
        sentences = rare_corpus(rng)
        hmm = student.fit_class_hmm(sentences, alpha, rare)
        check_class_hmm(hmm, sentences, alpha, rare, fields, exact_zeros=False)


@exercise("fit_class_hmm")
def test_class_words(student, rng):
    """Which classes join the words, and in what order"""
    check_fits(student, rng, [(0.0, 1), (0.5, 2)], ("tags", "words"))


@exercise("fit_class_hmm", weight=2)
def test_class_emissions(student, rng):
    """Emissions when the rare words are those seen once"""
    check_fits(student, rng, [(0.0, 1), (0.0, 1)], ("log_emit",))


@exercise("fit_class_hmm", weight=2)
def test_class_thresholds(student, rng):
    """Smoothed emissions with other values of `rare`, down to 0"""
    check_fits(student, rng, [(0.1, 2), (1.0, 3), (0.25, 0), (0.01, 100)], ("words", "log_emit"))


@exercise("fit_class_hmm", weight=2, at_most=0.4)
def test_class_chain(student, rng):
    """The classes leave the start, transitions and stop alone"""
    check_fits(student, rng, [(0.0, 1), (0.3, 2)], FIELDS[:-1])


@exercise("fit_class_hmm", weight=0.5, at_most=0.5)
def test_class_many(student, rng):
    """Rare words that come after a thousand sentences"""
    sentences = [[("ha", "X")]] * MANY + rare_corpus(rng)
    check_class_hmm(
        student.fit_class_hmm(sentences, 0.0, 1), sentences, 0.0, 1, ("words", "log_emit"), exact_zeros=False
    )


@exercise("fit_class_hmm", promises=True)
def test_class_interface(student, rng):
    """The default arguments, -inf for what was never seen, and the sentences left unchanged"""
    sentences = rare_corpus(rng)
    check_class_hmm(student.fit_class_hmm(sentences), sentences, 0.0, 1)
