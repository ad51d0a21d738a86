from seqcheck import exercise, expect

VOCABULARY = {"<edge>": 0, "<unk>": 1, "Alice": 2, "left": 3}


@exercise("window_features")
def test_window_example(student):
    """The example in the docstring"""
    expect(student.window_features(["Alice", "Smith", "left"], dict(VOCABULARY)), [[0, 6, 9], [2, 5, 11], [1, 7, 8]])


@exercise("window_features")
def test_window_short(student):
    """One word, and none"""
    expect(student.window_features(["left"], dict(VOCABULARY)), [[0, 7, 8]])
    expect(student.window_features([], dict(VOCABULARY)), [])


@exercise("spelling_features")
def test_spelling_examples(student):
    """The examples in the docstring"""
    expected = ["capital", "digit", "prefix=b", "prefix=b5", "prefix=b52", "suffix=2s", "suffix=52s", "suffix=s"]
    expect(sorted(student.spelling_features("B52s")), expected)
    expect(sorted(student.spelling_features("a")), ["prefix=a", "suffix=a"])


@exercise("LogLinearTagger")
def test_tagger_example(student):
    """The example in the docstring"""
    tagger = student.LogLinearTagger(3, 2)
    tagger.update([[0, 2]], [1], 1.0)
    expect(tagger.weights, [[-0.5, 0.0, -0.5], [0.5, 0.0, 0.5]], "These are the weights.")
    expect(tagger.bias, [-0.5, 0.5], "This is the bias.")
    expect(tagger.scores([[0], []]), [[-1.0, 1.0], [-0.5, 0.5]], "These are the scores.")
    expect(tagger.predict([[0], []]), [1, 1], "These are the predictions.")


@exercise("LogLinearTagger")
def test_tagger_learns(student):
    """Three tokens that share a feature are learned by heart"""
    tagger = student.LogLinearTagger(4, 3)
    active, labels = [[0, 3], [1, 3], [2, 3]], [2, 0, 1]
    for _ in range(5):
        tagger.update(active, labels, 1.0)
    expect(tagger.predict(active), labels)
    expect(tagger.scores([[3]]), [[0.0, 0.0, 0.0]], "Feature 3 comes once with each label, so it favours none.")


@exercise("count_invalid")
def test_invalid_example(student):
    """The example in the docstring, and a valid sequence"""
    expect(student.count_invalid([["O", "I-PER", "O"], ["B-PER", "I-PER"], ["I-LOC", "I-ORG"]]), 2)
    expect(student.count_invalid([["B-LOC", "I-LOC", "B-PER", "O"]]), 0)
