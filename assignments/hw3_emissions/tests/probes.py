"""Small inputs on which common mistakes give telling results. They choose hints, and carry no points."""

import numpy as np
import torch
from fixed_weights import PARTS, fill

from seqcheck import call, inside

WEIGHTS, BIAS = np.array([[1.0, 0.0], [0.0, 1.0], [0.5, -1.0]]), np.array([0.0, 0.5, 1.0])
INPUTS = np.array([[2.0, 0.0], [1.0, 3.0], [-1.0, 1.0], [0.0, 2.0]])
VOCABULARY = {"the": 0, "Ada": 1, "<unk>": 2, "ran": 3, "<edge>": 4}
SCORES = torch.tensor(
    [[[2.0, 0.0, 1.0], [0.0, 3.0, 1.0], [1.0, 2.0, 4.0]], [[0.5, 1.5, -1.0], [4.0, 1.0, 2.0], [-1.0, 0.0, 3.0]]]
)


def once_right(example, expected, check):
    """A yes-or-no probe of an edge case, which says yes unless the ordinary `example` is right.

    So the hint for a wrong main idea does not depend on how the edge case is treated.
    """

    def probe(student):
        if not np.allclose(example(student), expected, atol=1e-3):
            return True
        try:
            return bool(check(student))
        except (ArithmeticError, ValueError, RuntimeError, AttributeError):
            return False

    return probe


def log_probs_stay_finite(student):
    return np.isfinite(student.logistic_log_probs(WEIGHTS, BIAS, np.array([[1e3, 0.0], [-2e3, -900.0]]))).all()


def step(student, weights=WEIGHTS, inputs=INPUTS):
    return student.gradient_step(weights.copy(), BIAS.copy(), inputs.copy(), np.array([2, 0, 2, 1]), 0.5)


def step_stays_finite(student):
    return np.isfinite(step(student, 300 * WEIGHTS)[0]).all()


def tagger(student):
    made = student.LogLinearTagger(2, 3)
    made.weights, made.bias = WEIGHTS.copy(), BIAS.copy()
    return made


def updated(student, *arguments):
    made = tagger(student)
    made.update(*arguments)
    return made.weights, made.bias


def spelling(word):
    return lambda student: sorted(set(student.spelling_features(word)))


def head(student):
    made = student.EmissionHead(2, 3)
    known = {"weight": torch.tensor(WEIGHTS), "bias": torch.tensor(BIAS)}
    made.linear.load_state_dict(known, strict=False)
    made.eval()
    return made


def model(student):
    made = student.TinyBertNER(vocab=10, hidden=8, heads=2, layers=3, num_labels=2)
    inside(student, fill, made)
    made.eval()
    return made


def settings(student):
    made = model(student)
    return made.embed.padding_idx, isinstance(made.head, student.EmissionHead)


def real_scores(rows):
    ids = torch.tensor(rows)
    return lambda student: model(student)(ids.clone())[ids != 0]


def same_in_training(made, inputs):
    before = made(inputs)
    made.train()
    return torch.allclose(made(inputs), before, atol=1e-4, equal_nan=True)


def masks_only_in_training(student):
    made = model(student)
    blind = []
    for training in (False, True):
        made.train(training)
        scores = made(torch.tensor([[3, 0], [3, 0]]))[0, 0], made(torch.tensor([[3]]))[0, 0]
        blind.append(torch.allclose(*scores, atol=1e-4))
    return blind == [False, True]


def parts_with_gradients(student):
    made = model(student)
    made(torch.tensor([[3, 1], [5, 9]])).sum().backward()
    reached = {name.partition(".")[0] for name, value in made.named_parameters() if value.grad is not None}
    return [part in reached for part in PARTS]


def loss(labels, scale=1):
    return lambda student: torch.as_tensor(student.masked_loss(scale * SCORES, torch.tensor(labels))).detach()


def loss_has_gradient(student):
    return student.masked_loss(SCORES.clone().requires_grad_(), torch.tensor(RAGGED)).requires_grad


RAGGED = [[0, 2, 1], [1, -100, -100]]

PROBES = {
    "logistic_log_probs": [
        call("logistic_log_probs", WEIGHTS, BIAS, INPUTS),
        call("logistic_log_probs", WEIGHTS, BIAS, INPUTS[:3]),
        call("logistic_log_probs", WEIGHTS, np.zeros(3), INPUTS[:2]),
        once_right(lambda s: s.logistic_log_probs(WEIGHTS, BIAS, INPUTS)[1][1], -0.0851, log_probs_stay_finite),
    ],
    "gradient_step": [
        step,
        lambda student: step(student, weights=0 * WEIGHTS),
        call("gradient_step", WEIGHTS, BIAS, INPUTS[1:2], np.array([2]), 0.1),
        once_right(lambda student: step(student)[0][0], [1.0116, 0.3199], step_stays_finite),
    ],
    "window_features": [
        call("window_features", ["Ada", "ran", "the"], VOCABULARY),
        call("window_features", ["the", "dog", "ran", "Ada"], VOCABULARY),
        call("window_features", ["ran", "the", "ran"], VOCABULARY),
        call("window_features", ["The"], VOCABULARY),
    ],
    "spelling_features": [spelling(word) for word in ("walked", "Paris", "NASA", "iPod", "mp3s", "2020", "@bob")],
    "LogLinearTagger": [
        lambda student: tagger(student).scores([[0], [1], [1, 0], [0]]),
        lambda student: tagger(student).predict([[0], [1], [0, 1], [1]]),
        lambda student: updated(student, [[0]], [1], 0.5),
        lambda student: updated(student, [[0], [1]], [1, 2], 0.5),
        lambda student: updated(student, [[0, 1], [1, 0], [0, 1], [0, 1]], [1, 2, 0, 2], 0.5),
    ],
    "count_invalid": [
        call("count_invalid", [["O", "I-PER", "O", "I-LOC"], ["O", "B-PER"], ["O"]]),
        call("count_invalid", [["I-PER", "O"]]),
        call("count_invalid", [["I-PER", "O", "B-PER"]]),
        call("count_invalid", [["B-PER", "I-LOC", "O"]]),
        call("count_invalid", [["B-PER", "I-PER", "I-PER", "O"]]),
        call("count_invalid", [["O", "B-LOC"], ["I-LOC", "O"]]),
        call("count_invalid", [["B-art-film", "I-art-book"]]),
    ],
    "EmissionHead": [
        lambda student: sum(parameter.numel() for parameter in head(student).parameters()),
        lambda student: head(student)(torch.tensor(INPUTS).float().reshape(2, 2, 2)),
        lambda student: head(student)(torch.tensor([[[-2.0, 1.0]]])),
        lambda student: same_in_training(head(student), torch.ones(4, 25, 2)),
    ],
    "TinyBertNER": [
        lambda student: sum(parameter.numel() for parameter in model(student).parameters()),
        settings,
        real_scores([[3, 1, 4]]),
        real_scores([[3, 1, 0, 0], [5, 9, 2, 6]]),
        real_scores([[3, 1, 0], [5, 9, 2], [7, 0, 4]]),
        lambda student: same_in_training(model(student), torch.tensor([[3, 1], [5, 9]])),
        masks_only_in_training,
        parts_with_gradients,
    ],
    "align_labels": [
        call("align_labels", [None, 0, 1, 2, None], [1, 0, 5]),
        call("align_labels", [None, 0, 0, 0, 1, 2, 2, None], [1, 0, 5]),
        call("align_labels", [None, 0, 1, 1, 2, None], [3, 4, 4]),
        call("align_labels", [None, 0, 2, 2, None], [1, 0, 5]),
    ],
    "labels_to_words": [
        call("labels_to_words", [None, 0, 1, 2, None], [6, 1, 0, 5, 3]),
        call("labels_to_words", [None, 0, 0, 0, 1, 2, 2, None], [6, 1, 2, 2, 0, 5, 4, 3]),
        call("labels_to_words", [None, 0, 1, 1, 2, None], [0, 4, 4, 4, 4, 0]),
        call("labels_to_words", [None, 0, 0, 1, None], [-100, 1, -100, 5, -100]),
    ],
    "masked_loss": [
        loss([[0, 2, 1], [1, 0, 2]]),
        loss(RAGGED),
        loss([[-100, 1, -100], [0, -100, 2]]),
        once_right(loss(RAGGED), 1.2797, lambda student: loss([[-100] * 3] * 2)(student) == 0),
        once_right(loss(RAGGED), 1.2797, lambda student: abs(loss(RAGGED, scale=250)(student) - 250) < 1),
        once_right(loss(RAGGED), 1.2797, loss_has_gradient),
    ],
    "greedy_decode": [
        call("greedy_decode", SCORES.roll(1, dims=1), torch.tensor(mask).bool())
        for mask in ([[1, 1, 1], [1, 1, 1]], [[1, 1, 0], [1, 0, 0]], [[0, 1, 1], [1, 0, 1]], [[0, 0, 1], [0, 1, 0]])
    ],
}
