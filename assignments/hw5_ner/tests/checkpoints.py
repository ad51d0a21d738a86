"""What the parts of a right tagger give on one small input, and hints for results that match no known mistake."""

import torch
from torch import nn

from seqcheck import Layer, Layers, hint, scenario


def through_the_tagger(CRFTagger):
    """What the CRF gets and gives, if it is called once for the whole batch."""
    tagger, calls = CRFTagger(nn.ReLU(), ["O", "B-PER", "I-PER"]), []
    tagger.crf.transitions.data = torch.zeros(3, 3)

    def note(module, args, kwargs, loss):
        calls.append({"mask": None} | dict(zip(["emissions", "tags", "mask"], args)) | kwargs | {"loss": loss})

    tagger.crf.register_forward_hook(note, with_kwargs=True)
    inputs, tags = torch.tensor([[[-1.0, 2, 0], [1, 0, 1]], [[0.5, 0, 0], [3, 0, 0]]]), torch.tensor([[1, 2], [0, 0]])
    seen = {"the result": tagger(inputs, tags, torch.tensor([[True, True], [True, False]]))}
    if len(calls) == 1:
        (call,) = calls
        emissions = torch.cat([call["emissions"][0], call["emissions"][1, :1]])
        seen["the CRF's emissions"] = emissions - emissions[:, 2:]  # Adding one number to a whole row changes nothing.
        seen |= {"the CRF's mask": call["mask"], "the CRF's loss": call["loss"]}
    return seen


LOSS = 0.947958
CHECKPOINTS = {
    "CRFTagger": Layers(
        scenario(through_the_tagger),
        "A tagger whose encoder is nn.ReLU() takes the loss of two sentences, the second with one word and one pad. "
        "This is what passes through it, in order. Each word's emissions are less that of its last label.",
        [
            Layer(
                "the CRF's emissions",
                [[0.0, 2.0, 0.0], [0.0, -1.0, 0.0], [0.5, 0.0, 0.0]],
                "The CRF is not given the encoder's scores as they are.",
            ),
            Layer(
                "the CRF's mask",
                [[True, True], [True, False]],
                "The CRF gets the right scores, but not the mask that the tagger was given.",
            ),
            Layer("the CRF's loss", LOSS, "The CRF gets the right scores and mask, but not the right tags."),
            Layer(
                "the result", LOSS, "The CRF's loss is right, and then something changes it. It is already the mean."
            ),
        ],
    )
}


def wrong_parts(seen):
    """Of the decoders' names and of the scores' names, those under which something is wrong."""
    pairs = [(way, name) for way, scores in seen.expected.items() for name in scores]
    wrong = [(way, name) for way, name in pairs if abs(seen.actual[way][name] - seen.expected[way][name]) > 1e-4]
    return {way for way, _ in wrong}, {name for _, name in wrong}


def overlap(spans):
    words = [word for _, start, end in spans for word in range(start, end)]
    return len(set(words)) < len(words)


OVERLAP = hint("Two spans share a word. After a match, go on from its end.", lambda seen: overlap(seen.actual))
LAST_WORD = hint(
    "A span that reaches the end of the sentence goes wrong. Check the bound on where a span may end.",
    lambda seen: (
        seen.case.stage > 0
        and seen.expected[-1][2] == len(seen.args[0])
        and seen.actual[: len(seen.expected) - 1] == seen.expected[:-1]
    ),
)
LARGE = hint(
    "It is right for small scores and wrong for large ones. Subtract scores as logs, and take `exp` last.",
    case="Large scores",
    raising=True,
)
TRANSITIONS = hint(
    "It is right until the transitions matter. Ask the CRF, and not the emissions alone.", case="The paths"
)

HINTS = {
    "make_batch": [
        hint("A dtype is wrong. The inputs keep theirs, the tags are long and the mask is bool.", case="batch_dtypes"),
        hint(
            "It is right for ids and wrong for vectors, which have one more axis and are floats.",
            case="vectors",
            raising=True,
        ),
        hint(
            "The mask is wrong. It comes from each sentence's length, since a real word's id or tag may be 0.",
            lambda seen: seen.actual[:2] == seen.expected[:2],
        ),
        hint(
            "The tags are wrong. They are padded with 0, after the real ones.",
            lambda seen: seen.actual[0] == seen.expected[0],
        ),
    ],
    "first_pieces": [
        hint(
            "The wrong pieces are kept. A word's piece is any whose label is not -100, wherever it stands in the row.",
            lambda seen: seen.case.stage < 2 and len(seen.actual) == 1 and len(seen.actual[0]) == 2,
        ),
        hint("The label 0 is taken for an ignored piece. Only -100 is.", case="the label 0"),
        hint(
            "It is right for one row and wrong for two. Each row is an example of its own.",
            case="row of two",
            raising=True,
        ),
        hint("An ignored piece is multiplied by 0, and NaN times 0 is NaN. Select the pieces instead.", case="NaN"),
    ],
    "CRFTagger": [
        hint(
            "The loss is right for one sentence and wrong for two. The CRF already takes the mean.", case="loss_of_two"
        ),
        hint("Padding affects the result. The CRF needs the mask, in both methods.", case="with_padding"),
        hint(
            "The path is not valid BIO. By default, decoding must obey both the start and the transition constraints.",
            case="best_valid_paths",
        ),
        hint("The constraints apply even with `constrained=False`.", case="best_of_all_paths"),
        hint("Decoding changes the tagger's mode or its transitions.", case="after_decoding"),
        hint(
            "The loss is right and the path is not. It must come from the CRF's decoder, on the encoder's scores.",
            case="^best_path ",
        ),
    ],
    "build_tagger": [hint("An argument does not reach the encoder, or reaches it in the wrong place.")],
    "train": [
        hint(
            "One step does not move the weights as Adam would. Check the order of clearing the gradients, `backward` "
            "and `step`, and the optimiser's settings.",
            case="one_step",
        ),
        hint(
            "The first step is right and later ones are not. Something carries over that should not, such as the "
            "gradients, or something is made anew that should last, such as the optimiser.",
            case="three_steps",
        ),
        hint(
            "The weights are right and the losses are not. Each epoch starts its own total, weighs a batch by its size "
            "and divides by the number of sentences.",
            case="loss_of_each_epoch|unequal_batches",
        ),
        hint("The batches do not cover every example once. The last holds what is left.", case="batch_sizes"),
        hint("It shuffles the caller's own list.", case="examples_afterwards"),
        hint(
            "The order is not new in each epoch. Seed once, before the loop, and shuffle inside it.", case="new_orders"
        ),
        hint("The order does not depend on `seed` alone. Seed the very generator that shuffles.", case="^seeds"),
        hint(
            "`after_epoch` comes once at the end of each epoch, and may leave the model in evaluation mode.",
            case="pauses",
        ),
    ],
    "compare_decoders": [
        hint(
            "It is right for one batch and wrong for two. Gather all predictions, and score them once.",
            case="two_batches",
        ),
        hint("The tagger is run in training mode.", case="^dropout"),
        hint(
            "It is right until sentences differ in length. Padding must not be scored.", case="one_batch", raising=True
        ),
        hint('Only "invalid" is wrong. It is a count of sentences.', lambda seen: wrong_parts(seen)[1] == {"invalid"}),
        hint(
            'Only "f1" is wrong. It is the last of the three entity scores.',
            lambda seen: wrong_parts(seen)[1] == {"f1"},
        ),
        hint(
            "Only one decoder's scores are wrong, so look at how its paths are made. `decode` is "
            "constrained by default.",
            lambda seen: len(wrong_parts(seen)[0]) == 1,
        ),
    ],
    "forbidden_transitions": [
        hint(
            "It is right for the usual order of labels. Decide from a label's text, not from its id.", case="any order"
        ),
        hint(
            "The steps are right and a score is not. The table is [from, to], and a score is given as it is.",
            lambda seen: (
                sorted(step[:2] for step in seen.actual) == sorted(step[:2] for step in seen.expected)
                and sorted(seen.actual) != sorted(seen.expected)
            ),
        ),
        hint(
            "The steps are not the forbidden ones: those into an I- label from any label of another type, or from O.",
            lambda seen: sorted(step[:2] for step in seen.actual) != sorted(step[:2] for step in seen.expected),
        ),
    ],
    "dictionary_spans": [
        OVERLAP,
        LAST_WORD,
        hint(
            "A shorter name is taken where a longer one starts at the same word.",
            lambda seen: (
                any(own[1] == right[1] and own[2] < right[2] for own in seen.actual for right in seen.expected)
                and seen.case.stage > 0
            ),
        ),
        hint(
            "A name directly after another is missed. A span's end is already the next word to try.",
            lambda seen: any(a[2] == b[1] and b not in seen.actual for a, b in zip(seen.expected, seen.expected[1:])),
        ),
        hint(
            "Something matches that is not a name as it is spelt. Names match whole words, and case matters.",
            lambda seen: len(seen.actual) > len(seen.expected),
        ),
    ],
    "cue_spans": [
        hint("A cue with no name after it gives an empty span.", lambda seen: any(a >= b for _, a, b in seen.actual)),
        hint(
            "A cue with a capital is not recognised as one, either to open a run or to end it.",
            lambda seen: (
                seen.case.stage > 0 and any(word.istitle() and word.lower() in seen.args[1] for word in seen.args[0])
            ),
        ),
        LAST_WORD,
        hint(
            "A word is judged name-like, or not, by more than whether its first character is an upper-case letter.",
            lambda seen: (
                seen.case.stage > 0
                and any(not word.isascii() or not (word.istitle() or word.islower()) for word in seen.args[0])
            ),
        ),
    ],
    "vote": [
        hint(
            "Two kept spans share a word. Compare a span with every one that is kept, and only with those.",
            lambda seen: overlap(seen.actual),
        ),
        hint("Spans that only touch are taken to overlap. An end is exclusive.", case="touch"),
        hint(
            "`min_votes` is applied wrongly. A span with exactly that many votes counts.",
            case="One vote is|Only one span",
        ),
        hint("A span that was dropped still blocks another. Only kept spans do.", case="middle span"),
        hint(
            "The wrong one of two overlapping spans wins. Check each part of the order, and its direction.",
            lambda seen: sorted(seen.actual) != sorted(seen.expected) and seen.case.stage > 0,
        ),
    ],
    "least_confidence": [LARGE, TRANSITIONS],
    "token_entropy": [
        LARGE,
        TRANSITIONS,
        hint(
            "It is right for one word and wrong for two. Sum over the labels, and average over the words.",
            case="two words",
        ),
        hint("A probability of 0 gives 0 times -inf. Such a label must add nothing.", case="rounds to 0", raising=True),
    ],
    "choose_sentences": [
        hint(
            "It spends more than the budget. Take each chosen sentence's length off what is left.",
            lambda seen: sum(seen.args[1][i] for i in seen.actual) > seen.args[3],
        ),
        hint("It stops at a sentence that does not fit, and a later one still would.", case="but the third"),
        hint("A sentence that fits exactly is passed over.", case="exactly"),
        hint(
            "A labelled sentence is chosen, or leaving it out shifts the indices of the rest.", case="labelled already"
        ),
        hint(
            "Equal sentences come in the wrong order, or one is lost. Reversing a sorted list reverses its ties too.",
            case="equally",
        ),
    ],
}
