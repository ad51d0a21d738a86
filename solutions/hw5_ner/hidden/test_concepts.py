from seqcheck import exercise, expect


def letter(student, key):
    return str(student.concepts()[key]).strip().upper()


@exercise("concepts")
def test_q1(student):
    """q1: a loss without its mask"""
    expect(letter(student, "q1"), "C")


@exercise("concepts")
def test_q2(student):
    """q2: constraints on a sequence that is already valid"""
    expect(letter(student, "q2"), "A")


@exercise("concepts")
def test_q3(student):
    """q3: least confidence over three words"""
    expect(float(student.concepts()["q3"]), 1 - 0.8**3, atol=6e-4)


@exercise("concepts")
def test_q4(student):
    """q4: training on an incomplete dictionary"""
    expect(letter(student, "q4"), "D")
