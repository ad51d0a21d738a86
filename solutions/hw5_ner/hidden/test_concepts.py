from quiz_checks import expect_answer

from seqcheck import exercise


@exercise("concepts")
def test_q1(student):
    """q1: a loss without its mask"""
    expect_answer(student, "q1", "C")


@exercise("concepts")
def test_q2(student):
    """q2: constraints on a sequence that is already valid"""
    expect_answer(student, "q2", "A")


@exercise("concepts")
def test_q3(student):
    """q3: least confidence over three words"""
    expect_answer(student, "q3", 1 - 0.8**3, atol=6e-4)


@exercise("concepts")
def test_q4(student):
    """q4: training on an incomplete dictionary"""
    expect_answer(student, "q4", "D")
