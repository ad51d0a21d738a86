from unittest.mock import Mock

import crf_oracle
import numpy as np
import torch
from ner_oracle import clear_path, constrained, random_labels, report, scores
from samples import LABELS, tagger_with
from synthetic import LABELS as SEVEN
from torch import nn

from seqcheck import exercise, expect, fail, inside


def decodings(emissions, transitions, labels):
    return {
        "greedy": clear_path(emissions, 0 * transitions),
        "viterbi": clear_path(emissions, transitions),
        "constrained": clear_path(*constrained(emissions, transitions, labels)),
    }


class Case:
    """Sentences whose inputs are their emission scores, so that the test knows what each decoder should find."""

    def __init__(self, labels, transitions):
        self.labels, self.transitions, self.sentences = labels, transitions, []

    def add(self, emissions, gold):
        """Add a sentence, unless a decoder's choice would be a near tie."""
        paths = decodings(emissions, self.transitions, self.labels)
        if all(paths.values()):
            self.sentences.append((emissions, gold, paths))

    def examples(self):
        return [(torch.tensor(rows, dtype=torch.float32), torch.tensor(gold)) for rows, gold, _ in self.sentences]

    def check(self, student, *batch_size, tagger=None, keys=("accuracy", "f1", "invalid")):
        if tagger is None:
            tagger = tagger_with(student, self.transitions, labels=self.labels)
        found = student.compare_decoders(tagger, self.examples(), *batch_size)
        expect(sorted(found), ["constrained", "greedy", "viterbi"], "The keys of the result.")
        gold = [tags for _, tags, _ in self.sentences]
        for decoder in ("greedy", "viterbi", "constrained"):
            pred = [paths[decoder] for _, _, paths in self.sentences]
            expected = report(gold, pred, self.labels)
            expect(sorted(found[decoder]), sorted(expected), f"The keys under {decoder!r}.")
            note = f"{'gold:':13}{self.spell(gold)}\n{decoder + ':':13}{self.spell(pred)}"
            expect({key: found[decoder][key] for key in keys}, {key: expected[key] for key in keys}, note)

    def spell(self, paths):
        return " | ".join(" ".join(f"{self.labels[tag]:5}" for tag in path) for path in paths)


def noisy_case(rng, labels, count):
    """Emissions that point to the gold tags, with enough noise for every decoder to err in its own way."""
    size = len(labels)
    case = Case(labels, scores(rng, size, size, scale=1.5))
    inner = next(n for n, label in enumerate(labels) if label[0] == "I")
    while len(case.sentences) < count:
        length = 1 + len(case.sentences) * 3 % 7
        gold = crf_oracle.best_path(*constrained(scores(rng, length, size), np.zeros((size, size)), labels))
        emissions = scores(rng, length, size) + 2 * np.eye(size, dtype="f")[gold]
        if len(case.sentences) % 4 == 1:  # two invalid steps in one sentence, the first at its start
            emissions[[0, 1, 2][:length], [inner, labels.index("O"), inner][:length]] += 20
        case.add(emissions, gold)
    return case


@exercise("compare_decoders", weight=2)
def test_accuracy(student, rng):
    """Token accuracy of the three decoders"""
    noisy_case(rng, SEVEN, 14).check(student, keys=["accuracy"])


@exercise("compare_decoders", weight=2)
def test_f1(student, rng):
    """Entity F1 of the three decoders"""
    noisy_case(rng, SEVEN, 14).check(student, keys=["f1"])


@exercise("compare_decoders", weight=2)
def test_invalid(student, rng):
    """The number of invalid sentences of the three decoders"""
    noisy_case(rng, SEVEN, 14).check(student, keys=["invalid"])


@exercise("compare_decoders", weight=2)
def test_batch_sizes(student, rng):
    """No result depends on the batch size, or is cut short by it"""
    case = noisy_case(rng, SEVEN, 7)
    for batch_size in (1, 3, 7):
        case.check(student, batch_size)


def sure_case(rng, sentences):
    """Emissions that leave no decoder a choice. Each sentence is its gold and predicted labels, by first letter."""
    case = Case(LABELS, np.zeros((3, 3)))
    for gold, pred in sentences:
        gold, pred = (["OBI".index(letter) for letter in text] for text in (gold, pred))
        case.add(5 * np.eye(3)[pred] + rng.random((len(pred), 3)), gold)
    return case


@exercise("compare_decoders", weight=2, at_most=0.25)
def test_pooled(student, rng):
    """Accuracy and F1 are over all the words and whole entities, not a mean over sentences or batches"""
    # The decoders agree, precision equals recall, and no batch has padding, so other slips cost nothing here.
    case = sure_case(rng, [("BBBIO", "BBBIO"), ("BI", "BO"), ("OBII", "OBIO")])
    case.check(student, 1, keys=["accuracy", "f1"])


@exercise("compare_decoders", at_most=0.25)
def test_greedy(student, rng):
    """Greedy decoding pays no heed to the transitions"""
    case = sure_case(rng, [("BIB", "BIB")])
    tagger = tagger_with(student, [[50, 0, 0], [0, 0, 0], [0, 0, 0]])  # Viterbi gives O O O
    greedy = student.compare_decoders(tagger, case.examples())["greedy"]
    if not max(greedy["accuracy"], greedy["f1"]) > 0:
        fail("Each word's highest emission is that of its gold label.", expected="an accuracy of 1", actual=greedy)


@exercise("compare_decoders", at_most=0.6)
def test_memory(student, rng):
    """The encoder is given at most `batch_size` sentences at once"""
    case = sure_case(rng, [("BO", "BO")] * 7)
    encoder, spy = inside(student, nn.Identity), inside(student, Mock, None, torch.clone)  # its `side_effect`
    encoder.forward = spy
    found = student.compare_decoders(tagger_with(student, case.transitions, encoder), case.examples(), 3)
    expect(len(found), 3, "The number of decoders.")
    sizes = [len(args[0]) for args, _ in spy.call_args_list]
    if not 0 < max(sizes, default=0) <= 3:
        fail("The number of sentences in each call of the encoder.", expected="at most 3", actual=sizes)


@exercise("compare_decoders", at_most=0.75)
def test_many_sentences(student, rng):
    """Over 256 sentences, and long entities that are wrong only at their end"""
    long = "B" + "I" * 130
    case = sure_case(rng, [("B", "B"), ("B", "O"), (long + "I", long + "O")])
    right, missed, cut_short = case.sentences
    case.sentences = [right] * 256 + [missed, cut_short]
    case.check(student, keys=["accuracy", "f1"])


@exercise("compare_decoders")
def test_any_labels(student, rng):
    """Other labels in any order, and a sentence without entities"""
    for types in (1, 4):
        noisy_case(rng, random_labels(rng, types), 8).check(student)
    case = Case(LABELS, np.zeros((3, 3)))
    case.add(np.array([[3.0, 1.0, 0.0]]), [0])
    case.check(student)


@exercise("compare_decoders", weight=2, at_most=0.6, promises=True)
def test_mode(student, rng):
    """An encoder with dropout runs in evaluation mode, and weights and examples are unchanged"""
    case = noisy_case(rng, SEVEN, 10)
    encoder = inside(student, nn.Sequential)
    encoder.append(inside(student, nn.Linear, 7, 7))
    encoder.append(inside(student, nn.Dropout, 0.9))
    weights = {"0.weight": -torch.eye(7), "0.bias": torch.zeros(7)}
    encoder.load_state_dict(weights)
    case.sentences = [(-rows, gold, paths) for rows, gold, paths in case.sentences]  # which the encoder undoes
    tagger = tagger_with(student, case.transitions, encoder, SEVEN)
    tagger.train()
    case.check(student, tagger=tagger, keys=["accuracy"])
    expect(dict(encoder.state_dict()), weights, "The encoder's weights afterwards.")
    expect(tagger.crf.transitions, case.transitions, "The transitions afterwards.")


def forbidden_steps(transitions, labels):
    values, forbidden = transitions.tolist(), np.argwhere(np.isinf(crf_oracle.bio_masks(labels)[1]))
    return [(labels[i], labels[j], values[i][j]) for i, j in forbidden]


def check_steps(student, transitions, labels, in_order=True):
    found, expected = student.forbidden_transitions(transitions, list(labels)), forbidden_steps(transitions, labels)
    steps = sorted(map(tuple, found), key=lambda step: step[:2])
    expect(steps, sorted(expected), "The forbidden steps as (from, to, score), here sorted by name.")
    if in_order:
        ranked = sorted((step[2] for step in expected), reverse=True)
        expect([step[2] for step in found], ranked, "The order of scores.")
    return found


@exercise("forbidden_transitions", weight=3, at_most=0.2)
def test_which_steps(student, rng):
    """Three types have 15 forbidden steps"""
    transitions = torch.tensor(scores(rng, 7, 7))
    found, expected = student.forbidden_transitions(transitions, list(SEVEN)), forbidden_steps(transitions, SEVEN)
    expect(sorted(tuple(step[:2]) for step in found), sorted(step[:2] for step in expected), "Sorted by name.")


@exercise("forbidden_transitions", weight=2)
def test_steps(student, rng):
    """Each forbidden step has its own score"""
    check_steps(student, torch.tensor(scores(rng, 7, 7)), SEVEN, in_order=False)


@exercise("forbidden_transitions", weight=2)
def test_order(student, rng):
    """The highest score comes first, also with negative and equal scores"""
    check_steps(student, torch.tensor(rng.permutation(49).reshape(7, 7) / 8 - 3, dtype=torch.float32), SEVEN)
    check_steps(student, torch.tensor(rng.integers(-1, 2, (5, 5)), dtype=torch.float32), SEVEN[:5])


@exercise("forbidden_transitions", weight=2)
def test_other_labels(student, rng):
    """No types or many, with unusual names, in any order"""
    same_start = ["B-ARGM-TMP", "I-ARGM-TMP", "O", "B-ARGM-LOC", "I-ARGM-LOC"]
    for labels in (["O"], random_labels(rng, 1), random_labels(rng, 9), same_start):
        check_steps(student, torch.tensor(scores(rng, len(labels), len(labels))), labels)


@exercise("forbidden_transitions", promises=True)
def test_parameter(student, rng):
    """A learned parameter gives plain numbers, and is unchanged"""
    transitions = torch.tensor(scores(rng, 5, 5), requires_grad=True)
    if any(isinstance(score, torch.Tensor) for _, _, score in check_steps(student, transitions, SEVEN[:5])):
        fail("The scores should be plain numbers, not tensors.")
