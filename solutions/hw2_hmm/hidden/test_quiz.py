"""The quiz."""

from quiz_checks import expect_answer

from seqcheck import exercise


@exercise("concepts")
def test_paths(student):
    """The number of tag sequences"""
    expect_answer(student, "paths", 243)


@exercise("concepts")
def test_ratio(student):
    """Viterbi's score against the forward score"""
    expect_answer(student, "ratio", "d")


@exercise("concepts")
def test_zero(student):
    """Known words without smoothing"""
    expect_answer(student, "zero", "b")


@exercise("concepts")
def test_unseen(student):
    """Smoothing and the unknown word"""
    expect_answer(student, "unseen", "c")
