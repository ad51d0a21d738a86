from seqcheck import exercise, expect

# [CLS] Jo ##han ##na left Os ##lo [SEP] [PAD]
WORD_IDS = [None, 0, 0, 0, 1, 2, 2, None, None]


@exercise("align_labels")
def test_align_example(student):
    """The example in the docstring"""
    expect(student.align_labels([None, 0, 1, 1, None], [1, 0]), [-100, 1, 0, -100, -100])


@exercise("align_labels")
def test_align_readme(student):
    """The worked example in the README"""
    expect(student.align_labels(list(WORD_IDS), [1, 0, 5]), [-100, 1, -100, -100, 0, 5, -100, -100, -100])


@exercise("labels_to_words")
def test_words_example(student):
    """The example in the docstring"""
    expect(student.labels_to_words([None, 0, 1, 1, None], [5, 1, 0, 2, 5]), [1, 0])


@exercise("labels_to_words")
def test_words_readme(student):
    """The worked example in the README"""
    expect(student.labels_to_words(list(WORD_IDS), [0, 1, 2, 2, 0, 5, 6, 0, 3]), [1, 0, 5])
