from practice import check_form

from seqcheck import exercise

LABELS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
COMMON = [
    [("Ada", "B-PER"), ("sings", "O")],
    [("Ada", "B-PER"), ("Li", "I-PER")],
    [("in", "O"), ("Lima", "B-LOC")],
    [("New", "B-LOC"), ("York", "I-LOC")],
    [("Hello", "O")],
]
# A tagger may learn about unknown words from those that occur once.
RARE = [[("Omar", "B-PER"), ("Novak", "I-PER")], [("Lake", "B-LOC"), ("Como", "I-LOC")], [("we", "O"), ("left", "O")]]


@exercise("best_tagger")
def test_form(student):
    """One label for each word, also for words that training lacks"""
    sentences = [["Ada", "sings"], ["Oslo"], ["in", "Kyoto"]]
    training = [list(sentence) for sentence in 40 * COMMON + RARE]
    found = student.best_tagger(list(LABELS), training, [list(words) for words in sentences])
    check_form(found, sentences, LABELS)
