"""What the layers of a right model give on one small input, and hints for results that match no known mistake."""

import numpy as np
import torch
from fixed_weights import fill
from torch import nn

from seqcheck import Layer, Layers, hint, scenario


def outputs_of_layers(TinyBertNER):
    """The first number of each real token, at each point that a hook can see."""
    model, seen = TinyBertNER(vocab=10, hidden=8, heads=2, layers=2, num_labels=2), {}
    ids = torch.tensor([[3, 1, 0], [5, 9, 2], [7, 0, 0]])  # Square, so that exchanged axes raise nothing.
    fill(model)

    def note(name, states):
        if states.shape[:2] == ids.shape:  # A model may also take the rows one at a time.
            seen.setdefault(name, states[ids != 0][:, 0])

    blocks = [module for module in model.modules() if isinstance(module, nn.TransformerEncoderLayer)]
    watched = {"embed": model.embed, "head": model.head} | {f"encoder layer {n}": b for n, b in enumerate(blocks, 1)}
    for name, module in watched.items():
        module.register_forward_hook(lambda module, inputs, output, name=name: note(name, output))
    for block in blocks[:1]:
        block.register_forward_pre_hook(lambda module, inputs: note("the encoder's input", inputs[0]))
    note("the result", model.eval()(ids.clone()))
    return seen


SCORES = [-1.12842, -0.99939, 1.47761, 0.61005, 1.05248, -0.42263]
CHECKPOINTS = {
    "TinyBertNER": Layers(
        scenario(outputs_of_layers),
        "A model with hidden=8, heads=2, layers=2 and the weights of fixed_weights.py reads the ids [[3, 1, 0], "
        "[5, 9, 2], [7, 0, 0]]. These are its layers in order, and the first number of each real token.",
        [
            Layer(
                "embed",
                [-0.76345, 0.92733, -0.28098, 0.95352, -0.95956, 0.30622],
                "The token embeddings already differ. Check their sizes, and what they are given.",
                r"\.embed\b",
            ),
            Layer(
                "the encoder's input",
                [-0.92941, 0.72086, -0.44694, 0.74706, -1.12495, 0.14026],
                "The token embeddings are right, and what the encoder is given is not. It reads their plain sum with "
                "the embedding of each column's position, counted from 0.",
                r"self\.pos\b|arange",
            ),
            Layer(
                "encoder layer 1",
                [-0.71111, 0.02134, -0.1971, 1.12888, -1.26344, 0.49477],
                "The first encoder layer gets the right states and gives wrong ones. Check its settings and its mask.",
                r"EncoderLayer\(|mask",
            ),
            Layer(
                "encoder layer 2",
                [-2.90964, 0.3217, 0.85324, 2.26366, -1.26992, 1.99476],
                "The first encoder layer is right and the second is not. Each needs weights of its own, the mask, and "
                "the output of the one before.",
            ),
            Layer(
                "head",
                SCORES,
                "The encoder's layers are right, and the head's scores are not. It reads the last "
                "layer's output as it is.",
                r"\.head\b",
            ),
            Layer("the result", SCORES, "The head's scores are right, and then something changes them.", r"\breturn\b"),
        ],
    )
}

OUT_OF_RANGE = hint(
    "It is right for small scores, and leaves the range of a float for large ones. Subtract each row's largest score "
    "before `exp`, and never take the log of a softmax.",
    case="near 1000",
)
HYPHEN = hint(
    "It is right until a type has a hyphen of its own. The type is all that follows the prefix.", case="hyphen"
)


def is_right(seen, part):
    return np.allclose(seen.actual[part], seen.expected[part], atol=1e-4)


def step_of(result, seen):
    return np.concatenate([np.ravel(np.subtract(new, old)) for new, old in zip(result, seen.args[:2], strict=True)])


def wrong_columns(seen):
    rows = zip(seen.expected, seen.actual, strict=True)
    return {(t, block) for t, (right, own) in enumerate(rows) for block in range(3) if right[block] != own[block]}


def wrong_features(seen):
    return {name.partition("=")[0] for name in set(seen.expected) ^ set(seen.actual)}


STEP = [
    OUT_OF_RANGE,
    hint(
        "The weights move as they should, and the bias does not.",
        lambda seen: is_right(seen, 0) and len(seen.actual[0]),
    ),
    hint(
        "The bias moves as it should, and the weights do not. Each input's error is scaled by that input's features.",
        lambda seen: is_right(seen, 1) and len(seen.actual[0]),
    ),
]

HINTS = {
    "logistic_log_probs": [
        OUT_OF_RANGE,
        hint(
            "As probabilities, the rows do not sum to 1. Each input is normalised on its own, over the classes.",
            lambda seen: (
                np.shape(seen.actual) == np.shape(seen.expected) and not np.allclose(np.exp(seen.actual).sum(1), 1)
            ),
        ),
        hint(
            "The rows are normalised, so the fault is in the scores before that: the product or the bias.",
            lambda seen: np.shape(seen.actual) == np.shape(seen.expected),
        ),
    ],
    "gradient_step": [
        hint(
            "The parameters move the wrong way. Ascent goes with the gradient of the log-likelihood.",
            lambda seen: np.allclose(step_of(seen.actual, seen), -step_of(seen.expected, seen), atol=1e-4),
        ),
        *STEP,
        hint(
            "The step has the right direction and the wrong size. It is `rate` times a mean over the inputs.",
            lambda seen: np.corrcoef(step_of(seen.actual, seen), step_of(seen.expected, seen))[0, 1] > 0.9999,
        ),
        hint(
            "It is wrong for a single input. Every class has an error: 1 or 0 for whether it is right, minus its "
            "probability.",
            lambda seen: seen.case.stage == 0 and len(step_of(seen.actual, seen)),
        ),
        hint(
            "It is right for one input and wrong for two. The step is on the mean, with every derivative taken at the "
            "old parameters.",
            lambda seen: seen.case.stage > 0,
        ),
    ],
    "window_features": [
        hint(
            "Only the neighbours beyond the ends are wrong. Both are EDGE, and an index of -1 raises no error.",
            lambda seen: wrong_columns(seen) <= {(0, 0), (len(seen.expected) - 1, 2)},
        ),
        hint(
            "The words are right and their blocks are not. The second block starts at V, and the third at 2V.",
            lambda seen: not np.any((np.array(seen.actual) - seen.expected) % len(seen.args[1])),
        ),
        hint(
            "It is right until a word is not in the vocabulary as it is spelt. Such a word is UNKNOWN in "
            "all three blocks.",
            lambda seen: seen.case.stage > 0 and set(seen.args[0]) - set(seen.args[1]),
            raising=True,
        ),
        hint(
            "It is right until a word occurs twice. Go by position, and do not search for the word.",
            lambda seen: len(set(seen.args[0])) < len(seen.args[0]),
        ),
    ],
    "spelling_features": [
        hint(
            'Only "capital" is wrong. It depends on the first character of the word as it was given.',
            lambda seen: wrong_features(seen) == {"capital"},
        ),
        hint('Only "digit" is wrong. One digit anywhere is enough.', lambda seen: wrong_features(seen) == {"digit"}),
        hint(
            "The prefixes or suffixes are wrong. They have 1, 2 and 3 characters, in lower case, and may "
            "be the whole word.",
            lambda seen: wrong_features(seen) <= {"prefix", "suffix"},
        ),
    ],
    "LogLinearTagger": [
        hint(
            "A token's scores are the bias, once, plus one column of the weights for each of its features.",
            case="tagger_scores",
        ),
        hint(
            "The scores are right and the predictions are not. Take the best label in each token's own row.",
            case="tagger_predictions",
        ),
        hint(
            "It is right until two tokens share a feature. Both steps must reach it, and an indexed `+=` counts a "
            "repeated index once.",
            lambda seen: seen.case.stage == 4 and is_right(seen, 1),
            case="updated",
        ),
        hint(
            "The update is right for one token and wrong for two. It is on the mean, with every derivative taken at "
            "the old parameters.",
            lambda seen: seen.case.stage == 3,
            case="updated",
        ),
        *STEP,
    ],
    "count_invalid": [
        HYPHEN,
        hint(
            "The count is more than the invalid sequences. Each counts once, however many faults it has.",
            lambda seen: seen.actual > seen.expected,
            case="counts once",
        ),
        hint("An I- label after another of its type is taken for a fault.", case="three tokens"),
        hint("It checks the prefix of the label before, and not its type.", case="cannot continue"),
        hint("The first label of a sequence is not checked as if nothing came before it.", case="start with|next seq"),
    ],
    "EmissionHead": [
        hint("The head does not have exactly one linear layer with a bias.", case="head_size"),
        hint(
            "With known weights the scores are wrong, so something is applied before or after the layer.",
            lambda seen: np.shape(seen.actual) == np.shape(seen.expected),
            case="head_scores",
        ),
        hint("An axis of length 1 is lost, as with a bare `squeeze()`.", case="one_token"),
        hint("Something random, such as dropout, acts in training mode.", case="in_training"),
    ],
    "TinyBertNER": [
        hint(
            "The number of parameters is wrong. Check each part's sizes against the arguments, that each layer has "
            "weights of its own, and that no layer is kept in a plain list or as a spare attribute.",
            case="model_size",
        ),
        hint(
            "One sentence is right, and two affect each other. Check which axis the layers take for the batch.",
            case="no effect on each other",
        ),
        hint(
            "It is right without padding. Check which tokens the mask marks, and that every layer gets it.",
            case="ends in padding|padding_in_training",
        ),
        hint(
            "It is right with padding at the end. The mask comes from the ids, and a position is a column.",
            case="at the start",
        ),
        hint(
            "Something random acts in training mode. PyTorch's encoder layer has dropout by default.",
            case="model_in_training",
        ),
    ],
    "align_labels": [
        hint("There is not one label for each piece.", lambda seen: len(seen.actual) != len(seen.expected)),
        hint(
            "Word 0 is taken for a special token. 0 is false in a condition, as None is.",
            lambda seen: (
                seen.actual == [-100 if word == 0 else label for word, label in zip(seen.args[0], seen.expected)]
            ),
        ),
        hint(
            "A piece that is not the first of its word has a label.",
            lambda seen: any(right == -100 != own for right, own in zip(seen.expected, seen.actual)),
        ),
        hint(
            "The right pieces have labels, but those of other words. A piece's word id says which label is its own.",
            lambda seen: [label == -100 for label in seen.actual] == [label == -100 for label in seen.expected],
        ),
        hint("The first piece of a word is ignored. It is first when its word id differs from the piece's before it."),
    ],
    "labels_to_words": [
        hint(
            "There is one label for each word, but not that of its first piece.",
            lambda seen: len(seen.actual) == len(seen.expected),
        ),
        hint(
            "There is not one label for each word that has a piece. Decide from the word ids alone, never from the "
            "labels, and remember that 0 is a word.",
            lambda seen: isinstance(seen.actual, list),
        ),
    ],
    "masked_loss": [
        OUT_OF_RANGE,
        hint(
            "It is right when every position counts. Ignored positions belong neither in the sum nor in the count, "
            "and the mean is over the whole batch at once.",
            case="Four positions|anywhere",
        ),
        hint("When no position counts, the mean divides by 0.", case="No position", raising=True),
    ],
    "greedy_decode": [
        hint(
            "A row does not have one label for each position that the mask keeps.",
            lambda seen: list(map(len, seen.actual)) != list(map(len, seen.expected)) and seen.case.stage > 0,
        ),
        hint(
            "It is right when the kept positions come first. Select by the mask, and do not cut to a length.",
            lambda seen: seen.case.stage == 2,
        ),
        hint(
            "The labels are wrong with nothing masked. The best is taken over the labels, the last axis.",
            lambda seen: seen.case.stage == 0 and np.ndim(seen.actual) == 2,
        ),
    ],
}
