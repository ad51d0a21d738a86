"""The synthetic sentences are repeatable, valid, and too hard for a table of words."""

import subprocess
import sys
from collections import Counter, defaultdict
from itertools import pairwise

import pytest
from conftest import ROOT

COMMON = ROOT / "assignments" / "common"
sys.path.insert(0, str(COMMON))

from reporting import entity_f1, invalid_sequences  # noqa: E402
from synthetic import LABELS, TYPES, ner_sentences, pos_sentences  # noqa: E402

both = pytest.mark.parametrize("draw", [ner_sentences, pos_sentences])


def tags(sentences):
    return [[tag for _, tag in sentence] for sentence in sentences]


def tags_by_word(sentences):
    table = defaultdict(Counter)
    for sentence in sentences:
        for word, tag in sentence:
            table[word][tag] += 1
    return table


@both
def test_sentences_depend_only_on_the_arguments(draw):
    code = f"import synthetic; print(synthetic.{draw.__name__}(20, 7, True))"
    other = subprocess.run([sys.executable, "-S", "-B", "-c", code], cwd=COMMON, capture_output=True, text=True)
    assert other.stdout.strip() == str(draw(20, 7, True))
    assert draw(20, 7) != draw(20, 8)
    assert draw(20, 7) != draw(20, 7, True)
    assert draw(0, 7) == []


@both
def test_held_out_data_has_words_that_no_amount_of_training_data_has(draw):
    known = tags_by_word(draw(5000, 0))
    unseen = {word.lower() for word in tags_by_word(draw(200, 0, True)) if word not in known}
    assert len(unseen) > 50
    assert len({word[:2] for word in unseen} - {word[:2].lower() for word in known}) >= 3


@both
def test_many_words_are_ambiguous(draw):
    assert sum(len(counts) > 1 for counts in tags_by_word(draw(500, 1)).values()) > 20


@pytest.mark.parametrize("held_out", [False, True])
def test_entities_are_valid_and_some_touch_or_are_long(held_out):
    rows = tags(ner_sentences(300, 2, held_out))
    assert {tag for row in rows for tag in row} == set(LABELS)
    assert invalid_sequences(rows) == 0
    steps = {step for row in rows for step in pairwise(row)}
    for kind in TYPES:
        assert {(f"I-{kind}", f"I-{kind}"), (f"I-{kind}", f"B-{kind}")} <= steps


def test_a_table_of_words_is_not_enough_for_entities():
    table, test = tags_by_word(ner_sentences(1000, 3)), ner_sentences(200, 3, True)
    pred = [[table[word].most_common(1)[0][0] if word in table else "O" for word, _ in row] for row in test]
    assert 0.2 < entity_f1(tags(test), pred) < 0.6
    assert invalid_sequences(pred) > 50


def test_the_shape_of_an_unseen_word_predicts_its_part_of_speech():
    def shape(word):
        return word[0].isupper(), word[-2:]

    train = pos_sentences(1000, 4)
    known, shapes = tags_by_word(train), tags_by_word([[(shape(word), tag) for word, tag in row] for row in train])
    unseen = [(word, tag) for row in pos_sentences(300, 4, True) for word, tag in row if word not in known]
    right = sum(tag in dict(shapes[shape(word)].most_common(1)) for word, tag in unseen)
    commonest = Counter(tag for _, tag in unseen).most_common(1)[0][1]
    assert right > 1.5 * commonest
