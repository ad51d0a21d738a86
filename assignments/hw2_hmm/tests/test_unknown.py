import numpy as np

from seqcheck import exercise, expect, expect_unchanged

SENTENCES = [[("dogs", "N"), ("fish", "V")], [("fish", "N")]]


@exercise("word_classes")
def test_shapes(student):
    """One word of each shape"""
    expect(student.word_classes("MP3"), ["<digit:p3>", "<digit>"])
    expect(student.word_classes("#NLP"), ["<symbol:lp>", "<symbol>"])
    expect(student.word_classes("Walking"), ["<capital:ng>", "<capital>"])
    expect(student.word_classes("a"), ["<lower:a>", "<lower>"])


@exercise("fit_class_hmm", promises=True)
def test_rare_word(student):
    """Only "dogs" is rare, so N also emits its two classes"""
    hmm = student.fit_class_hmm(SENTENCES, 1.0)
    expect(hmm.words, ["<lower:gs>", "<lower>", "dogs", "fish", "<unk>"], "This is `words`.")
    emit = [np.array([2, 2, 2, 2, 1]) / 9, np.array([1, 1, 1, 2, 1]) / 6]
    expect(hmm.log_emit, np.log(emit), "`log_emit`, with alpha = 1: N has 4 emissions and V has 1, over 5 outcomes.")


@exercise("fit_class_hmm")
def test_transitions_stay(student):
    """With rare = 2 "fish" has classes too, and the transitions are still those of fit_hmm"""
    hmm = student.fit_class_hmm(SENTENCES, 1.0, 2)
    expect(hmm.words, ["<lower:gs>", "<lower:sh>", "<lower>", "dogs", "fish", "<unk>"], "This is `words`.")
    expect(hmm.log_trans, np.log([[0.2, 0.4], [0.25, 0.25]]), "This is `log_trans`.")
    expect(hmm.log_stop, np.log([0.4, 0.5]), "This is `log_stop`.")
