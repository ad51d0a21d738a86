from quiz_checks import expect_answer

from seqcheck import exercise


@exercise("concepts")
def test_learned_transitions(student):
    """q1: what training does to an invalid transition"""
    expect_answer(student, "q1", "c")


@exercise("concepts")
def test_one_cell(student):
    """q2: one cell of a trellis"""
    expect_answer(student, "q2", 7)


@exercise("concepts")
def test_shifted_transitions(student):
    """q3: adding a constant to every transition"""
    expect_answer(student, "q3", "b")


@exercise("concepts")
def test_one_example(student):
    """q4: what one worked example shows"""
    expect_answer(student, "q4", "d")
