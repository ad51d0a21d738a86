from seqcheck import exercise, expect


@exercise("concepts")
def test_form(student):
    """There is an answer to each question (whether it is right is not checked here)"""
    answers = student.concepts()
    expect(sorted(answers), ["padding", "pieces", "size", "window"], "These are the keys.")
    for key in ("window", "size"):
        expect(str(answers[key]).strip()[:1].isdigit(), True, f'"{key}" should be a number.')
    for key in ("pieces", "padding"):
        expect(str(answers[key]).strip().upper() in list("ABCD"), True, f'"{key}" should be a letter from A to D.')
