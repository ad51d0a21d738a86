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
    "It passes the earlier cases with small scores, and goes wrong on large ones, whose `exp` does not fit in "
    "a float. Log probabilities depend only on the differences within a row of scores, and must stay finite.",
    case="near 1000",
)
HYPHEN = hint(
    "It goes wrong on a type with a hyphen of its own. The type is all that follows the prefix.", case="hyphen"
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
        "The new weights are right and the new bias is not. A class's bias moves by `rate` times the mean of that "
        "class's errors.",
        lambda seen: is_right(seen, 0) and len(seen.actual[0]),
    ),
    hint(
        "The new bias is right and the new weights are not. They move by `rate` times a mean over the inputs, in "
        "which each input's error is scaled by that input's features.",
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
            "As probabilities the rows sum to 1, but the values are wrong. They are the log softmax of each input's "
            "scores, where a class scores its weights times the input, plus its bias.",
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
            "The step is in proportion to the right one, or nearly, but is not equal to it. It is `rate` times a mean "
            "over the inputs.",
            lambda seen: np.corrcoef(step_of(seen.actual, seen), step_of(seen.expected, seen))[0, 1] > 0.9999,
        ),
        hint(
            "It is wrong for a single input. Every class has an error: 1 or 0 for whether it is right, minus its "
            "probability.",
            lambda seen: seen.case.stage == 0 and len(step_of(seen.actual, seen)),
        ),
        hint(
            "It passes the case of one input, and goes wrong on two. The step is on the mean over all inputs, with "
            "every derivative taken at the old parameters.",
            lambda seen: seen.case.stage > 0,
        ),
    ],
    "window_features": [
        hint(
            "Only a neighbour beyond an end of the sentence is wrong. Before the first word and after the last, the "
            "neighbour is EDGE.",
            lambda seen: wrong_columns(seen) <= {(0, 0), (len(seen.expected) - 1, 2)},
        ),
        hint(
            "A feature is off by a multiple of V, so it lies outside its block. The first block starts at 0, the "
            "second at V, and the third at 2V.",
            lambda seen: not np.any((np.array(seen.actual) - seen.expected) % len(seen.args[1])),
        ),
        hint(
            "It goes wrong on a word that is not in the vocabulary as it is spelt. Such a word is UNKNOWN in all "
            "three blocks.",
            lambda seen: seen.case.stage > 0 and set(seen.args[0]) - set(seen.args[1]),
            raising=True,
        ),
        hint(
            "It goes wrong where a word occurs twice. Each occurrence has the neighbours of its own position.",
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
            "It passes the case of scores, and its predictions are wrong. Each token gets the id of the label that "
            "scores highest for that token.",
            case="tagger_predictions",
        ),
        hint(
            "The new weights are wrong where two tokens share a feature and one has two. Each token's error reaches "
            "the column of every feature that it has, so a shared column gets both.",
            lambda seen: seen.case.stage == 4 and is_right(seen, 1),
            case="updated",
        ),
        hint(
            "It passes the update on one token, and goes wrong on two. The step is on the mean, with every derivative "
            "taken at the old parameters.",
            lambda seen: seen.case.stage == 3,
            case="updated",
        ),
        *STEP,
    ],
    "count_invalid": [
        HYPHEN,
        hint(
            "The count is too high. A sequence counts once if it has any I- label that continues nothing, however "
            "many it has, and otherwise not at all.",
            lambda seen: seen.actual > seen.expected,
            case="counts once",
        ),
        hint(
            "It goes wrong on a valid entity of three tokens. An I- label may follow a B- or an I- label of its own "
            "type.",
            case="three tokens",
        ),
        hint(
            "It goes wrong where an I- label follows a label of another type. That makes the sequence invalid.",
            case="cannot continue",
        ),
        hint(
            "It goes wrong where a sequence starts with an I- label. Nothing comes before a sequence's first label, "
            "so that sequence is invalid.",
            case="start with|next seq",
        ),
    ],
    "EmissionHead": [
        hint(
            "The number of parameters is wrong. The head has exactly one linear layer, from the hidden numbers to the "
            "labels, with a bias.",
            case="head_size",
        ),
        hint(
            "With known weights in `linear`, the scores are wrong. They are that layer's output on the hidden states, "
            "with nothing before or after it.",
            lambda seen: np.shape(seen.actual) == np.shape(seen.expected),
            case="head_scores",
        ),
        hint(
            "It goes wrong on one sentence of one token. The result is still the layer's raw scores, with the shape "
            "(B, T, L).",
            case="one_token",
        ),
        hint(
            "Training mode and evaluation mode give different scores. The head is the same linear layer in both.",
            case="in_training",
        ),
    ],
    "TinyBertNER": [
        hint(
            "The number of parameters is wrong. Compare the counts that `parameters()` gives for `embed`, `pos`, "
            "`encoder` and `head` with those of this case; the model has no others.",
            case="model_size",
        ),
        hint(
            "It passes the case of one sentence, and goes wrong on a batch of two. Each row is a sentence, with "
            "positions from 0, whose tokens attend only to each other.",
            case="no effect on each other",
        ),
        hint(
            "It passes the earlier cases without padding, and goes wrong with it. No real token may attend to "
            "padding, in any layer or either mode.",
            case="ends in padding|padding_in_training",
        ),
        hint(
            "It passes the case with padding at the end, and goes wrong with padding elsewhere. Every id 0 is "
            "padding, wherever it stands, and a token's position is its column.",
            case="at the start",
        ),
        hint(
            "Training mode and evaluation mode give different scores. They must agree, so no part of the model may "
            "have dropout, which PyTorch's encoder layer has by default.",
            case="model_in_training",
        ),
    ],
    "align_labels": [
        hint("There is not one label for each piece.", lambda seen: len(seen.actual) != len(seen.expected)),
        hint(
            "Only word 0 is wrong: its first piece has -100. It is a word like any other, and only a word id of None "
            "marks a special token.",
            lambda seen: (
                seen.actual == [-100 if word == 0 else label for word, label in zip(seen.args[0], seen.expected)]
            ),
        ),
        hint(
            "A special token, or a piece that is not the first of its word, does not have -100. Only a word's first "
            "piece has a label.",
            lambda seen: any(right == -100 != own for right, own in zip(seen.expected, seen.actual)),
        ),
        hint(
            "The right pieces have labels, but a label is wrong. A piece's word id says which word's label is its own.",
            lambda seen: [label == -100 for label in seen.actual] == [label == -100 for label in seen.expected],
        ),
        hint(
            "The first piece of a word does not get that word's label. A word's piece is its first when no earlier "
            "piece has the same word id."
        ),
    ],
    "labels_to_words": [
        hint(
            "The number of labels is right, but a label is not that of its word's first piece.",
            lambda seen: len(seen.actual) == len(seen.expected),
        ),
        hint(
            "There is not one label for each word that has a piece. Every word id but None is a word, 0 included, "
            "whatever labels its pieces have.",
            lambda seen: isinstance(seen.actual, list),
        ),
    ],
    "masked_loss": [
        OUT_OF_RANGE,
        hint(
            "It passes the case where every position counts, and goes wrong where some are ignored. Those belong "
            "neither in the sum nor in the count, and the mean is over the whole batch at once.",
            case="Four positions|anywhere",
        ),
        hint(
            "It goes wrong when no position counts. The loss is then 0, as a 0-d tensor.",
            case="No position",
            raising=True,
        ),
    ],
    "greedy_decode": [
        hint(
            "A row does not have one label for each position that the mask keeps.",
            lambda seen: list(map(len, seen.actual)) != list(map(len, seen.expected)) and seen.case.stage > 0,
        ),
        hint(
            "It passes the earlier cases where the kept positions come first, and goes wrong where they do not. A row "
            "holds the best label of exactly the positions that the mask keeps, wherever they stand.",
            lambda seen: seen.case.stage == 2,
        ),
        hint(
            "The labels are wrong with nothing masked. Each position gets the id of the label that scores highest "
            "there, and the labels are the last axis.",
            lambda seen: seen.case.stage == 0 and np.ndim(seen.actual) == 2,
        ),
    ],
}
