from seqcheck import exercise, fail, plain


@exercise("concepts")
def test_form(student):
    """Every question has an answer (only the form is checked here)"""
    answers = plain(student.concepts())
    if not isinstance(answers, dict):
        fail("Return a dict from each question's name to your answer.")
    for key in ("repair", "silent", "ends"):
        if str(answers.get(key)).lower().strip("(). ") not in ("a", "b", "c", "d"):
            fail(f'"{key}" needs one letter from a to d.')
    if not str(answers.get("count")).strip().removesuffix(".0").isdigit():
        fail('"count" needs a whole number.')
