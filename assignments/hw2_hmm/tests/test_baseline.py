from hmm_examples import CORPUS

from seqcheck import exercise, expect, expect_unchanged


@exercise("most_frequent_tags")
def test_example(student):
    """The example in the docstring"""
    sentences = [[("fish", "N"), ("fish", "V")], [("dogs", "N"), ("fish", "V"), ("cod", "N")]]
    expect(student.most_frequent_tags(sentences), {"fish": "V", "dogs": "N", "cod": "N", "<unk>": "N"})


@exercise("most_frequent_tags", promises=True)
def test_counts_decide(student):
    """The most frequent tag wins, wherever it comes in the data or the alphabet"""
    expected = {"dogs": "N", "fish": "N", "eat": "V", "cod": "N", "<unk>": "N"}
    expect(student.most_frequent_tags(CORPUS), expected, '"fish" is N three times and V once.')


@exercise("split_accuracy")
def test_split(student):
    """Each kind of word has its own denominator"""
    test = [[("dogs", "N"), ("chase", "V"), ("Cod", "N")], [("cats", "N"), ("fish", "V")]]
    result = student.split_accuracy(CORPUS, test, [["N", "N", "V"], ["N", "V"]])
    expect(result, (1.0, 1 / 3), 'Both known words are right. Of "chase", "Cod" and "cats", one is.')


@exercise("split_accuracy")
def test_no_unseen_words(student):
    """With no unseen words, their accuracy is 0.0"""
    expect(student.split_accuracy(CORPUS, [[("dogs", "N"), ("fish", "N")]], [["N", "V"]]), (0.5, 0.0))
