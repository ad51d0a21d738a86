"""hw5's open exercise: its languages, its scorer, and what a tagger gets to see."""

import runpy
from types import SimpleNamespace

import pytest
from conftest import ROOT
from seqeval.metrics import f1_score
from seqeval.scheme import IOB2

practice = SimpleNamespace(**runpy.run_path(ROOT / "assignments/hw5_ner/practice.py"))


def labels_of(sentences):
    return [[label for _, label in sentence] for sentence in sentences]


def test_a_seed_decides_the_language_and_others_share_hardly_a_name():
    first, again, other = (practice.Language(seed).sentences(200, "training") for seed in (1, 1, 2))
    assert first == again
    names = [{pair for sentence in found for pair in sentence if pair[1] != "O"} for found in (first, other)]
    assert len(names[0] & names[1]) < 0.02 * len(names[0])


def test_the_scorer_agrees_with_seqeval_on_invalid_sequences():
    gold = labels_of(practice.Language(1).sentences(100, "held out"))
    spoilt = [[*row[:3], practice.LABELS[number % 7], *row[4:]][: len(row)] for number, row in enumerate(gold)]
    expected = 100 * f1_score(gold, spoilt, mode="strict", scheme=IOB2)
    assert 50 < expected < 99
    assert practice.strict_f1(gold, spoilt) == pytest.approx(expected)


def test_a_tagger_gets_bare_words_that_training_does_not_answer():
    def recall(labels, training, sentences):
        assert all(type(word) is str for words in sentences for word in words)
        known = {tuple(word for word, _ in sentence): row for sentence, row in zip(training, labels_of(training))}
        return [known.get(tuple(words), ["O"] * len(words)) for words in sentences]

    assert practice.score(recall, 1) == 0


@pytest.mark.parametrize("found", [None, [], ["OO"], [["O"]], [["O", 0]], [["O", "B-"]], [["O", ["O"]]]])
def test_a_result_of_the_wrong_form_is_refused(found):
    practice.check_form([("O", "B-PER")], [["a", "b"]], practice.LABELS)
    with pytest.raises(AssertionError, match="should"):
        practice.check_form(found, [["a", "b"]], practice.LABELS)
