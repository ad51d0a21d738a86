from seqcheck import exercise, fail, plain


@exercise("concepts")
def test_form(student):
    """Every question has an answer of the right form (whether it is right is checked in grading)"""
    answers = plain(student.concepts())
    if not isinstance(answers, dict) or set(answers) != {"paths", "ratio", "zero", "unseen"}:
        fail('The result should be a dict with the keys "paths", "ratio", "zero" and "unseen".', actual=answers)
    if not str(answers["paths"]).strip().removesuffix(".0").isdigit():
        fail('The answer to "paths" should be a whole number.', actual=answers["paths"])
    for question in ("ratio", "zero", "unseen"):
        if str(answers[question]).strip().lower() not in ("a", "b", "c", "d"):
            fail(f'The answer to "{question}" should be one letter, from a to d.', actual=answers[question])
