"""Inputs that tell one mistake from another. They stay within what the stand-ins handle."""

import torch
from samples import LABELS, example, numbered, tagger_with
from torch import nn
from toy import Recorder

from seqcheck import call, inside
from seqcheck.checks import call_and_compare

STEPS = [[0.5, 0.0, -1.0], [-0.5, -2.0, 2.5], [1.0, 0.25, 0.75]]
SCORES = [[[0.0, 1.0, 5.5], [0.0, 0.5, 2.0]], [[0.5, 2.0, 0.0], [1.5, 0.0, 0.25]], [[0.5, 0.25, 1.5], [0.0, 0.0, 0.0]]]
TAGS = [[1, 2], [1, 0], [1, 0]]
MASK = [[True, True], [True, True], [True, False]]
FIVE = [*LABELS, "B-LOC", "I-LOC"]


def loss(student):
    tagger = tagger_with(student, STEPS)
    value = tagger(torch.tensor(SCORES), torch.tensor(TAGS), torch.tensor(MASK))
    return value.tolist()


def gradient(student):
    scores = torch.tensor(SCORES, requires_grad=True)
    tagger_with(student, STEPS)(scores, torch.tensor(TAGS), torch.tensor(MASK)).backward()
    return scores.grad is not None


def decode(*constrained):
    def probe(student):
        tagger = tagger_with(student, STEPS)
        paths = tagger.decode(torch.tensor(SCORES), torch.tensor(MASK), *constrained)
        return paths, tagger.training, tagger.crf.transitions.tolist() == STEPS

    return probe


def tempted(scale):
    """The best of all paths starts validly, and then takes the step O -> I-PER."""

    def probe(student):
        scores = scale * torch.tensor([[[9.0, 0.0, 0.0], [0.0, 1.0, 6.0]]])
        return tagger_with(student, STEPS).decode(scores, torch.tensor([[True, True]]))

    return probe


def built(**sizes):
    def probe(student):
        # With the stand-in or with your own encoder, this gives the same outcome.
        tagger = student.build_tagger(LABELS, **sizes)
        scores = tagger.encoder(torch.tensor([[1, 2]]))
        return scores.shape, tagger.encoder.embed.weight.shape[0], tagger.crf.transitions.shape

    return probe


def trajectory(student):
    """One batch per epoch, so that the order does not matter."""
    model = inside(student, Recorder, 0.5, -1.0)
    losses = student.train(model, [example([1.0, 2.0], [2, 1]), example([3.0], [4])], 4, 2, 0.25)
    return [round(float(value), 2) for value in [*losses, model.slope.item(), model.offset.item()]]


def mean_is_right(student):
    losses = student.train(inside(student, Recorder), [example([1.0], [tag]) for tag in (1, 2, 5)], 1, 2, 1e-9)
    return abs(float(losses[0]) - 10) < 1e-3


def orders(student):
    def run(seed):
        model = inside(student, Recorder)
        student.train(model, numbered(14), 2, 14, 0.01, seed)
        return model.batches

    first = run(1)
    return [first[0] == sorted(first[0]), first[0] == first[1], first == run(1), first == run(2)]


def calls(student):
    model = inside(student, Recorder)
    _, changed = inside(student, call_and_compare, student.train, model, numbered(14), 2, 4, 0.01, 0, model.pause)
    return [len(batch) for batch in model.batches], model.modes, model.pauses, changed


def compare(batch_size):
    def probe(student):
        examples = [example(s[: sum(m)], t[: sum(m)]) for s, t, m in zip(SCORES, TAGS, MASK)]
        examples += [example([[0.0, 0.5, 2.0], [0.0, 3.0, 0.5]], [0, 0]), example([[0.0, 2.0, 0.5]], [1])]
        return student.compare_decoders(tagger_with(student, STEPS), examples, batch_size)

    return probe


def with_dropout(student):
    """In training mode this encoder gives only zeros, and the best path is then B-PER I-PER."""
    tagger = tagger_with(student, STEPS, inside(student, nn.Dropout, 1.0))
    return student.compare_decoders(tagger, [example([[9.0, 0.0, 0.0], [9.0, 0.0, 0.0]], [0, 0])])["viterbi"][
        "accuracy"
    ]


def entropy(emissions, transitions):
    return call("token_entropy", torch.tensor(emissions), torch.tensor(transitions))


def confidence(emissions, transitions):
    return call("least_confidence", torch.tensor(emissions), torch.tensor(transitions))


def pieces_keep_graph(student):
    found = student.first_pieces(torch.ones(1, 3, 2, requires_grad=True), torch.tensor([[-100, 1, -100]]))
    return found[0][0].requires_grad


def pieces(labels):
    vectors = torch.arange(1.0, 1 + len(labels) * len(labels[0])).reshape(len(labels), -1, 1)
    return call("first_pieces", vectors, torch.tensor(labels))


NAMES = {"New York": "LOC", "New York Times": "ORG", "York": "LOC", "Ann": "PER"}
CUES = {"in": "LOC", "dr": "PER"}

PROBES = {
    "make_batch": [
        call("make_batch", [example([7], [3]), example([5, 9, 4], [1, 2, 4])]),
        call("make_batch", [example([3, 0, 2], [1, 2, 4]), example([6, 8], [3, 1])]),
        call("make_batch", [example([3, 1, 2], [1, 0, 4]), example([6, 8], [0, 1])]),
        lambda student: [str(part.dtype) for part in student.make_batch([example([4, 2], [1, 2])])],
    ],
    "first_pieces": [
        pieces([[-100, 1, 2, -100]]),
        pieces([[-100, 1, -100, 3, -100]]),
        pieces([[-100, 0, 1, 0, -100]]),
        pieces([[-100, 1, -100, -100], [-100, 5, 6, -100]]),
        pieces_keep_graph,
    ],
    "CRFTagger": [loss, gradient, decode(), decode(False), tempted(1), tempted(1e12)],
    "build_tagger": [built(), built(vocab=30, hidden=16, heads=2, layers=1)],
    "train": [trajectory, mean_is_right, orders, calls],
    "compare_decoders": [compare(8), compare(1), with_dropout],
    "forbidden_transitions": [
        call("forbidden_transitions", torch.tensor([[1.0, 2, -3], [4, 5, 6], [7, 8, 9]]), LABELS),
        call("forbidden_transitions", (torch.arange(25.0) * 7 % 25 - 12).reshape(5, 5), FIVE),
    ],
    "dictionary_spans": [
        call("dictionary_spans", text.split(), NAMES)
        for text in [
            "the New York Times said",
            "in New York today",
            "we met Ann",
            "ann and Ann York too",
            "Anna and Ann .",
        ]
    ],
    "cue_spans": [
        call("cue_spans", text.split(), CUES)
        for text in [
            "in New York today",
            "In Lima today",
            "in Lima Dr Li spoke",
            "in town today",
            "in NATO today",
            "so in Lima",
            "in Lima , today",
        ]
    ],
    "vote": [
        call("vote", [[("LOC", 1, 3)], [("PER", 1, 4)], [("LOC", 1, 3)]]),
        call("vote", [[("PER", 0, 1)], [("PER", 0, 3)], [("LOC", 2, 3)]]),
        call("vote", [[("PER", 0, 1), ("LOC", 1, 2)], [("PER", 0, 1)]]),
        call("vote", [[("PER", 0, 1), ("LOC", 3, 5)], [("LOC", 3, 5)]]),
        call("vote", [[("PER", 0, 1), ("LOC", 3, 5)], [("LOC", 3, 5)]], 2),
        call("vote", [[("PER", 0, 2)], [("LOC", 0, 2)], [("PER", 0, 2)]]),
        call("vote", [[("PER", 0, 1)], [("LOC", 0, 1)]]),
    ],
    "least_confidence": [
        confidence([[1.0, 0.0, -1.0]], STEPS),
        confidence([[1.0, 0.0, 0.5], [0.5, 1.0, 0.0]], STEPS),
        confidence([[0.0, 2.0, 0.5], [1.5, 0.0, -1.0]], STEPS),
        lambda student: round(float(confidence([[800.0, 801.0, 799.0]], STEPS)(student)), 2),
    ],
    "token_entropy": [
        entropy([[1.0, 0.0, -1.0]], STEPS),
        entropy([[1.0, 0.0, 0.5], [0.5, 1.0, 0.0]], STEPS),
        entropy([[0.0, 0.0, -2000.0]], STEPS),
    ],
    "choose_sentences": [
        call("choose_sentences", [0.2, 0.9, 0.5], [1, 1, 1], [], 9),
        call("choose_sentences", [0.9, 0.8, 0.7, 0.1], [3, 9, 2, 9], [], 6),
        call("choose_sentences", [0.9, 0.8, 0.7], [2, 3, 4], [], 5),
        call("choose_sentences", [0.9, 0.8, 0.7], [2, 2, 2], [0], 9),
        call("choose_sentences", [0.5, 0.5, 0.5], [2, 2, 2], [], 9),
    ],
}
