from seqcheck import exercise, expect


@exercise("concepts")
def test_form(student):
    """There is an answer to each of the four questions (the hidden tests mark them)"""
    expect(sorted(student.concepts()), ["q1", "q2", "q3", "q4"])
