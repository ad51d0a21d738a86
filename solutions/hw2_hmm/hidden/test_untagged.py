import numpy as np
from expectation_oracle import expectations, reestimated
from hmm_cases import long_case, pick, random_case, random_model, sparse_cases, unseen_cases
from hmm_examples import model

from seqcheck import exercise, expect, fail, plain

TABLES = ("log_start", "log_trans", "log_stop", "log_emit")


def tolerance(length):
    """What float32 can lose. Its logs grow with the length, and each word rounds them again."""
    return 1e-4 + 2e-6 * length**1.5


def check_posteriors(student, rng, cases):
    """Each test starts with a general case, so that a wrong main idea cannot pass on edge cases alone."""
    for hmm, words in [random_case(rng, 3, 4), *cases]:
        result = student.posteriors(hmm, words)
        note = f"The words are {words[:8]}, and the tags {hmm.tags}."
        expect(result, expectations(hmm, words)[0], note, rtol=0, atol=tolerance(len(words)))
    return result


@exercise("posteriors", weight=6)
def test_posteriors_ordinary(student, rng):
    """Models and sentences of several sizes"""
    check_posteriors(student, rng, [random_case(rng, *shape) for shape in [(2, 2), (5, 3), (2, 7), (4, 5)]])


@exercise("posteriors")
def test_posteriors_tiny(student, rng):
    """One word, or one tag"""
    check_posteriors(student, rng, [random_case(rng, *shape) for shape in [(3, 1), (1, 3), (1, 1)]])


@exercise("posteriors", weight=2)
def test_posteriors_unseen(student, rng):
    """Words that the model does not know"""
    check_posteriors(student, rng, unseen_cases(rng))


@exercise("posteriors", weight=2)
def test_posteriors_zeros(student, rng):
    """Probabilities of 0"""
    check_posteriors(student, rng, sparse_cases(rng))


@exercise("posteriors", weight=2, promises=True)
def test_posteriors_form(student, rng):
    """The result is a NumPy array, and the arguments are left unchanged"""
    if not isinstance(check_posteriors(student, rng, []), np.ndarray):
        fail("The posteriors should be a NumPy array.")


@exercise("posteriors", weight=3)
def test_posteriors_long(student, rng):
    """A sentence of hundreds of words"""
    check_posteriors(student, rng, [long_case(rng, log_rarity=-1)])


def corpus(rng, size=3, lengths=(4, 2, 5, 3)):
    """One word comes twice in a sentence, and one sentence twice in the corpus."""
    hmm = random_model(rng, size)
    sentences = [pick(rng, hmm.words[:-1], length) for length in lengths]
    sentences[0][-1] = sentences[0][0]
    return hmm, [*sentences, list(sentences[-1])]


def check_step(student, hmm, sentences, tables=TABLES):
    new, expected = student.baum_welch_step(hmm, sentences), reestimated(hmm, sentences)
    for name in tables:
        found = np.exp(np.array(plain(getattr(new, name)), dtype=float))
        note = f"This is `{name}`, as probabilities."
        expect(found, expected[name], note, rtol=0, atol=tolerance(max(map(len, sentences))))
    return new


def check_sizes(student, rng, *tables):
    for size in (2, 3, 5):
        check_step(student, *corpus(rng, size), tables)


@exercise("baum_welch_step", weight=2)
def test_step_start(student, rng):
    """The new start"""
    check_sizes(student, rng, "log_start")


@exercise("baum_welch_step", weight=5)
def test_step_moves(student, rng):
    """The new transitions and stop"""
    check_sizes(student, rng, "log_trans", "log_stop")


@exercise("baum_welch_step", weight=4)
def test_step_emissions(student, rng):
    """The new emissions"""
    check_sizes(student, rng, "log_emit")


@exercise("baum_welch_step")
def test_step_tiny(student, rng):
    """Sentences of one word, and a model with one tag"""
    for size, lengths in [(3, (3, 1, 1)), (2, (1, 1)), (1, (3, 2))]:
        check_step(student, *corpus(rng, size, lengths))


@exercise("baum_welch_step", weight=2)
def test_step_unseen(student, rng):
    """Words that the model does not know"""
    hmm, sentences = corpus(rng)
    check_step(student, hmm, [*sentences, ["zebra", sentences[0][0].swapcase(), "<unk>"], [sentences[1][0], "0"]])


@exercise("baum_welch_step", weight=2)
def test_step_zeros(student, rng):
    """What the model rules out, and a word that never occurs, get -inf"""
    moves = [[0, 0.5, 0.3, 0.2], [0.3, 0.3, 0.4, 0], [0.2, 0.1, 0.3, 0.4]]
    hmm = model("ABC", "xyz", [0.6, 0.4, 0], moves, rng.dirichlet([5] * 4, size=3))
    new = check_step(student, hmm, [list("xyx"), list("yyxy"), ["x"]])
    never = [new.log_start[2], new.log_trans[0][0], new.log_stop[1], new.log_emit[1][2]]
    expect(never, [-np.inf] * 4, "These are a start, a transition, a stop and an emission that are never counted.")


@exercise("baum_welch_step", weight=4, promises=True)
def test_step_form(student, rng):
    """The result has the same tags and words, its tables are arrays, and the old model is left unchanged"""
    hmm, sentences = corpus(rng)
    new = check_step(student, hmm, sentences)
    expect([new.tags, new.words], [hmm.tags, hmm.words])
    if not all(isinstance(getattr(new, name), np.ndarray) for name in TABLES):
        fail("The tables should be NumPy arrays.")


@exercise("baum_welch_step", weight=2)
def test_step_many(student, rng):
    """Over a hundred sentences"""
    hmm, sentences = corpus(rng, 2, [3] * 130)
    check_step(student, hmm, sentences + [hmm.words[:1]] * 20)


@exercise("baum_welch_step", weight=3)
def test_step_long(student, rng):
    """A sentence of hundreds of words, beside a short one"""
    check_step(student, *corpus(rng))
    hmm, words = long_case(rng, log_rarity=-1)
    check_step(student, hmm, [words, words[:3]])
