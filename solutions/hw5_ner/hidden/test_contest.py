"""Each test has a language of its own. Its seed and its held-out labels stay in the judge."""

from practice import BARS, score

from seqcheck import exercise, fail, measure

LOW, MIDDLE, HIGH = BARS.values()


def strict_f1(student, rng):
    return score(student.best_tagger, int.from_bytes(rng.bytes(16)))


def require(f1, bar):
    if f1 < bar:
        fail("Strict entity F1 on the held-out sentences is below the bar.", expected=f"at least {bar}", actual=f1)


@exercise("best_tagger", at_most=0)
def test_low_bar(student, rng):
    """It clearly beats a rule about capitals"""
    require(strict_f1(student, rng), LOW)


@exercise("best_tagger")
def test_middle_bar(student, rng):
    """It clearly beats an HMM"""
    require(strict_f1(student, rng), MIDDLE)


@exercise("best_tagger")
def test_high_bar(student, rng):
    """It clearly beats a chain without context"""
    f1 = strict_f1(student, rng)
    measure("Strict F1", f1)
    require(f1, HIGH)
