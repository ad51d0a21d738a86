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
            Layer(
                "the CRF's loss", LOSS, "The CRF gets the right scores and mask, and its loss is wrong. Check its tags."
            ),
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


OVERLAP = hint(
    "Two spans share a word. The words of one match are part of no other.", lambda seen: overlap(seen.actual)
)
LAST_WORD = hint(
    "It goes wrong at the last span, which reaches the end of the sentence. A span may include the last word, "
    "and its end is then the sentence's length.",
    lambda seen: (
        seen.case.stage > 0
        and seen.expected[-1][2] == len(seen.args[0])
        and seen.actual[: len(seen.expected) - 1] == seen.expected[:-1]
    ),
)
LARGE = hint(
    "It passes the earlier cases with small scores, and goes wrong on large ones. Probabilities depend only "
    "on the differences between scores, and `exp` of a score this large does not fit in a float.",
    case="Large scores",
    raising=True,
)
TRANSITIONS = hint(
    "It goes wrong on the first case whose transitions are not 0. The probabilities are those of the CRF, in "
    "which a path scores its emissions and its transitions.",
    case="The paths",
)

HINTS = {
    "make_batch": [
        hint("A dtype is wrong. The inputs keep theirs, the tags are long and the mask is bool.", case="batch_dtypes"),
        hint(
            "It passes the earlier cases of ids, and goes wrong on vectors. They have one more axis and are floats, "
            "and the batch keeps both.",
            case="vectors",
            raising=True,
        ),
        hint(
            "The mask is wrong. It is True for exactly each sentence's real words, even those whose id or tag is 0.",
            lambda seen: seen.actual[:2] == seen.expected[:2],
        ),
        hint(
            "The inputs are right and the tags are not. Each row holds its sentence's tags, and then 0 for each pad.",
            lambda seen: seen.actual[0] == seen.expected[0],
        ),
    ],
    "first_pieces": [
        hint(
            "The row's vectors or labels are wrong. They are those of exactly the pieces whose label is not -100, in "
            "their order.",
            lambda seen: seen.case.stage < 2 and len(seen.actual) == 1 and len(seen.actual[0]) == 2,
        ),
        hint(
            "It goes wrong where words have the label 0. That is a label like any other, and only -100 marks an "
            "ignored piece.",
            case="the label 0",
        ),
        hint(
            "It passes the earlier cases of one row, and goes wrong on two. Each row is an example of its own, with "
            "its own number of words.",
            case="row of two",
            raising=True,
        ),
        hint(
            "It goes wrong where an ignored piece holds NaN. Its vector must have no effect on the result, whatever "
            "it holds.",
            case="NaN",
        ),
    ],
    "CRFTagger": [
        hint(
            "The loss passes the case of one sentence, and is wrong for two. It is the mean of the sentences' losses, "
            "which is what the CRF gives for a batch.",
            case="loss_of_two",
        ),
        hint(
            "It passes the earlier cases without padding, and goes wrong with it. In the loss and in decoding, only "
            "the words that the mask keeps count.",
            case="with_padding",
        ),
        hint(
            "The result is not the best valid paths. By default, decoding gives the best path that obeys both the "
            "start and the transition constraints of BIO.",
            case="best_valid_paths",
        ),
        hint(
            "It goes wrong with `constrained=False`. The result is then the best of all paths, valid BIO or not.",
            case="best_of_all_paths",
        ),
        hint("Decoding changes the tagger's mode or its transitions.", case="after_decoding"),
        hint(
            "It passes the earlier cases of the loss, and the path is wrong. It is the best one under the encoder's "
            "scores and the CRF's transitions together.",
            case="^best_path ",
        ),
    ],
    "build_tagger": [
        hint(
            "A size of the tagger is wrong. The encoder has a vector for each of `vocab` ids and gives a score for "
            "each label, and the CRF has a transition for each pair of labels."
        )
    ],
    "train": [
        hint(
            "After one batch the weights are not where one step of Adam puts them. That step is on the gradient of "
            "the batch's loss, with the learning rate `lr` and otherwise the default settings.",
            case="one_step",
        ),
        hint(
            "It passes the earlier cases of one epoch, and the weights are wrong after three. One Adam serves the "
            "whole run, and each batch of each epoch gives one step, on its own gradient alone.",
            case="three_steps",
        ),
        hint(
            "It passes the earlier cases of the weights, and the losses that it returns are wrong. There is one for "
            "each epoch: the mean per sentence of that epoch's losses, so a batch weighs as much as its size.",
            case="loss_of_each_epoch|unequal_batches",
        ),
        hint(
            "The sizes of the batches are wrong. An epoch covers every example once, in batches of `batch_size`, and "
            "the last holds what is left.",
            case="batch_sizes",
        ),
        hint(
            "It changes the caller's list of examples, which must keep its items and their order.",
            case="examples_afterwards",
        ),
        hint(
            "The first epoch is not shuffled, or the second repeats its order. Every epoch takes the examples in a "
            "new random order.",
            case="new_orders",
        ),
        hint(
            "Equal seeds give different orders, or different seeds give the same. The order must be decided by `seed` "
            "alone.",
            case="^seeds",
        ),
        hint(
            "The calls of `after_epoch`, or the model's modes, are wrong. It comes once at the end of each epoch and "
            "may leave the model in evaluation mode, yet every batch runs in training mode.",
            case="pauses",
        ),
    ],
    "compare_decoders": [
        hint(
            "It passes the earlier cases of one batch, and goes wrong on two. The scores are over all sentences "
            "together, whatever `batch_size` is.",
            case="two_batches",
        ),
        hint(
            "It goes wrong on a tagger with dropout. All three decoders must run it in evaluation mode.",
            case="^dropout",
        ),
        hint(
            "It goes wrong where the sentences of a batch differ in length. Each is decoded and scored on its real "
            "words only.",
            case="one_batch",
            raising=True,
        ),
        hint(
            'Only "invalid" is wrong. It is the number of sentences whose predicted labels are not valid BIO.',
            lambda seen: wrong_parts(seen)[1] == {"invalid"},
        ),
        hint(
            'Only "f1" is wrong. It is the F1 over whole entities, of all sentences together.',
            lambda seen: wrong_parts(seen)[1] == {"f1"},
        ),
        hint(
            "Only one decoder's scores are wrong. Greedy takes each word's best emission, Viterbi the best of all "
            "paths, and constrained the best path that is valid BIO.",
            lambda seen: len(wrong_parts(seen)[0]) == 1,
        ),
    ],
    "forbidden_transitions": [
        hint(
            "It passes the earlier cases with the usual order of labels, and goes wrong on another. The labels' texts "
            "decide whether a step is forbidden, wherever they stand in the list.",
            case="any order",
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
            "A span starts at the right word and ends too early. It must cover the whole of the longest name that "
            "starts there.",
            lambda seen: (
                any(own[1] == right[1] and own[2] < right[2] for own in seen.actual for right in seen.expected)
                and seen.case.stage > 0
            ),
        ),
        hint(
            "A name directly after another is missing or wrong. A name may start at the very word after the last one "
            "ends.",
            lambda seen: any(a[2] == b[1] and b not in seen.actual for a, b in zip(seen.expected, seen.expected[1:])),
        ),
        hint(
            "There are too many spans. Only the longest name at a word gives one, and it must match whole words, with "
            "their case.",
            lambda seen: len(seen.actual) > len(seen.expected),
        ),
    ],
    "cue_spans": [
        hint(
            "A span has no words. A span is a run of at least one name-like word, and a cue with none after it gives "
            "nothing.",
            lambda seen: any(a >= b for _, a, b in seen.actual),
        ),
        hint(
            "It goes wrong on a sentence where a cue has a capital. A word is a cue if its lower-case form is in "
            "`cues`, and a cue is never name-like.",
            lambda seen: (
                seen.case.stage > 0 and any(word.istitle() and word.lower() in seen.args[1] for word in seen.args[0])
            ),
        ),
        LAST_WORD,
        hint(
            "It goes wrong on a sentence with a word in capitals, a comma or an accent. A word that is no cue is "
            "name-like exactly if its first character is an upper-case letter, in any alphabet.",
            lambda seen: (
                seen.case.stage > 0
                and any(not word.isascii() or not (word.istitle() or word.islower()) for word in seen.args[0])
            ),
        ),
    ],
    "vote": [
        hint(
            "Two spans of the result share a word. A span is kept only if it shares no word with any span already "
            "kept.",
            lambda seen: overlap(seen.actual),
        ),
        hint(
            "It goes wrong on two spans that touch. An end is exclusive, so they share no word and both are kept.",
            case="touch",
        ),
        hint(
            "It goes wrong where a span has exactly `min_votes` votes. Such a span counts, and one with fewer does "
            "not.",
            case="One vote is|Only one span",
        ),
        hint(
            "It goes wrong where one span overlaps two others. The spans are considered in the docstring's order, and "
            "only a span that is kept blocks another.",
            case="middle span",
        ),
        hint(
            "The result does not hold the right spans. They are considered by more votes, then greater length, then "
            "earlier start, then type, and each is kept unless it shares a word with one already kept.",
            lambda seen: sorted(seen.actual) != sorted(seen.expected) and seen.case.stage > 0,
        ),
    ],
    "least_confidence": [LARGE, TRANSITIONS],
    "token_entropy": [
        LARGE,
        TRANSITIONS,
        hint(
            "It passes the case of one word, and goes wrong on two. Each word's entropy is a sum over its labels, and "
            "the result is the mean over the words.",
            case="two words",
        ),
        hint(
            "It goes wrong where a label's probability rounds to 0. Such a label must add nothing to the entropy.",
            case="rounds to 0",
            raising=True,
        ),
    ],
    "choose_sentences": [
        hint(
            "It spends more than the budget. The lengths of all chosen sentences together must fit in it.",
            lambda seen: sum(seen.args[1][i] for i in seen.actual) > seen.args[3],
        ),
        hint(
            "It goes wrong where a sentence does not fit and a later one does. The first is passed over at no cost, "
            "and the later one is still chosen.",
            case="but the third",
        ),
        hint(
            "It goes wrong where the budget is used up exactly. A sentence fits if its length is at most what is left.",
            case="exactly",
        ),
        hint(
            "It goes wrong where a sentence is labelled already. That one is never chosen and costs nothing, and the "
            "others keep their indices in the pool.",
            case="labelled already",
        ),
        hint(
            "It goes wrong on equally uncertain sentences. Each of them is considered, the lower index first.",
            case="equally",
        ),
    ],
}
