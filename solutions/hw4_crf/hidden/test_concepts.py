from seqcheck import exercise, expect


def answer(student, question):
    return str(student.concepts().get(question)).strip("(). \t\n").lower()


@exercise("concepts")
def test_learned_transitions(student):
    """q1: what training does to an invalid transition"""
    expect(answer(student, "q1"), "c")


@exercise("concepts")
def test_one_cell(student):
    """q2: one cell of a trellis"""
    expect(float(answer(student, "q2")), 7.0)


@exercise("concepts")
def test_shifted_transitions(student):
    """q3: adding a constant to every transition"""
    expect(answer(student, "q3"), "b")


@exercise("concepts")
def test_one_example(student):
    """q4: what one worked example shows"""
    expect(answer(student, "q4"), "d")
