from seqcheck import exercise, expect


@exercise("concepts")
def test_form(student):
    """There is an answer to each question, in the right form"""
    answers = student.concepts()
    expect(sorted(answers), ["q1", "q2", "q3", "q4"], "The keys.")
    for key in ("q1", "q2", "q4"):
        expect(str(answers[key]).strip().upper() in ("A", "B", "C", "D"), True, f"{key} wants a letter from A to D.")
    expect(0 <= float(answers["q3"]) <= 1, True, "q3 wants a probability.")
