from seqcheck import exercise, expect


def answer(student, key):
    """The answer as text, so that 1200, 1200.0, "1,200" and " (b)" are all understood."""
    return "".join(str(student.concepts().get(key)).split()).replace(",", "").removesuffix(".0").strip("().").upper()


@exercise("concepts")
def test_window(student):
    """The question "window" on the size of a window tagger"""
    labels = 2 * 4 + 1
    expect(answer(student, "window"), str((3 * 2000 + 50) * labels + labels))


@exercise("concepts")
def test_size(student):
    """The question "size" on the size of TinyBertNER"""
    expect(answer(student, "size"), str(81_991 + 200 * 64 + 2 * (64 + 1)))


@exercise("concepts")
def test_pieces(student):
    """The question "pieces" on continuing a label"""
    expect(answer(student, "pieces"), "D")


@exercise("concepts")
def test_padding(student):
    """The question "padding" on attention without a mask"""
    expect(answer(student, "padding"), "B")
