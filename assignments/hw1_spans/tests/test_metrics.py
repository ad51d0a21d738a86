from seqcheck import exercise, expect, expect_error, fail, plain

SHOWN = "gold: B-PER I-PER O B-LOC | O B-ORG\npred: B-PER I-PER O O     | O B-LOC"


def example():
    """Two sentences, in which one entity is found, one is missed and one gets the wrong type."""
    gold = [["B-PER", "I-PER", "O", "B-LOC"], ["O", "B-ORG"]]
    pred = [["B-PER", "I-PER", "O", "O"], ["O", "B-LOC"]]
    return gold, pred


def first_two(scores):
    match plain(scores):
        case [precision, recall, _]:
            return precision, recall
    fail("The result should be (precision, recall, f1).", actual=scores)


@exercise("token_accuracy", weight=2)
def test_accuracy(student):
    """Four of six tokens are right"""
    expect(student.token_accuracy(*example()), 4 / 6, SHOWN)


@exercise("token_accuracy")
def test_accuracy_lengths(student):
    """Equal lengths give a score, and a missing label raises ValueError"""
    expect(student.token_accuracy([["O", "O"]], [["O", "B-PER"]]), 0.5)
    expect_error(ValueError, student.token_accuracy, [["O", "O"]], [["O"]])


@exercise("token_f1")
def test_token_counts(student):
    """Precision and recall: two hits, three predicted labels and four gold labels, leaving out O"""
    expect(first_two(student.token_f1(*example())), (2 / 3, 2 / 4), f"These are precision and recall.\n{SHOWN}")


@exercise("token_f1")
def test_token_f1(student):
    """Two hits, three predicted labels and four gold labels, leaving out O"""
    expect(student.token_f1(*example()), (2 / 3, 2 / 4, 4 / 7), SHOWN)


@exercise("span_f1")
def test_span_counts(student):
    """Precision and recall: one hit, two predicted spans and three gold spans"""
    expect(first_two(student.span_f1(*example())), (1 / 2, 1 / 3), f"These are precision and recall.\n{SHOWN}")


@exercise("span_f1")
def test_span_f1(student):
    """One hit, two predicted spans and three gold spans"""
    expect(student.span_f1(*example()), (1 / 2, 1 / 3, 2 / 5), SHOWN)


@exercise("span_f1")
def test_span_f1_is_all_or_nothing(student):
    """Against B-PER I-PER O, the same labels score 1 and B-PER B-PER O scores 0"""
    expect(student.span_f1([["B-PER", "I-PER", "O"]], [["B-PER", "I-PER", "O"]]), (1.0, 1.0, 1.0))
    expect(student.span_f1([["B-PER", "I-PER", "O"]], [["B-PER", "B-PER", "O"]]), (0.0, 0.0, 0.0))


@exercise("per_type_scores")
def test_per_type(student):
    """PER is perfect, while LOC and ORG have no hit"""
    scores = {"PER": (1.0, 1.0, 1.0), "LOC": (0.0, 0.0, 0.0), "ORG": (0.0, 0.0, 0.0)}
    expect(student.per_type_scores(*example()), scores, SHOWN)


@exercise("adversarial_examples")
def test_examples_form(student):
    """Three pairs of label lists (only the form is checked here)"""
    examples = plain(student.adversarial_examples())
    for key in ("boundary", "type", "merge"):
        match examples.get(key) if isinstance(examples, dict) else None:
            case [[str(), *_] as gold, [str(), *_] as pred]:
                expect(len(pred), len(gold), f'The two lists of "{key}" must have the same length.')
            case _:
                fail(f'Return a dict that has a pair (gold, pred) of label lists under "{key}".')
