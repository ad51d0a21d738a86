"""The quiz."""

from seqcheck import exercise, fail, plain


def check(student, question, *accepted):
    answers = plain(student.concepts())
    if not isinstance(answers, dict) or str(answers.get(question)).strip().lower().strip("(). ") not in accepted:
        fail(f'The answer to "{question}" is not right.')


@exercise("concepts")
def test_paths(student):
    """The number of tag sequences"""
    check(student, "paths", "243", "243.0")


@exercise("concepts")
def test_ratio(student):
    """Viterbi's score against the forward score"""
    check(student, "ratio", "d")


@exercise("concepts")
def test_zero(student):
    """Known words without smoothing"""
    check(student, "zero", "b")


@exercise("concepts")
def test_unseen(student):
    """Smoothing and the unknown word"""
    check(student, "unseen", "c")
