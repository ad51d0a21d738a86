from quiz_checks import expect_answer

from seqcheck import exercise


@exercise("concepts")
def test_window(student):
    """The question "window" on the size of a window tagger"""
    labels = 2 * 4 + 1
    expect_answer(student, "window", (3 * 2000 + 50) * labels + labels)


@exercise("concepts")
def test_size(student):
    """The question "size" on the size of TinyBertNER"""
    expect_answer(student, "size", 81_991 + 200 * 64 + 2 * (64 + 1))


@exercise("concepts")
def test_pieces(student):
    """The question "pieces" on continuing a label"""
    expect_answer(student, "pieces", "D")


@exercise("concepts")
def test_padding(student):
    """The question "padding" on attention without a mask"""
    expect_answer(student, "padding", "B")
