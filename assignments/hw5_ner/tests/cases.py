"""Small inputs for each exercise, from its main idea to its edges. They stay within what the stand-ins handle."""

import itertools
import math

import torch
from samples import LABELS, example, numbered, picture
from torch import nn
from toy import Recorder

from seqcheck import case, scenario

# batches.py


def batch_dtypes(make_batch):
    """The dtypes of the inputs, the tags and the mask, for a sentence of ids."""
    return [str(part.dtype) for part in make_batch([example([4, 2], [1, 2])])]


def pieces(piece_labels, note):
    """Each piece's vector is one number: its place in the batch, from 1."""
    labels = torch.tensor(piece_labels)
    return case(torch.arange(1.0, 1 + labels.numel()).reshape(*labels.shape, 1), labels, note=note)


def gradient_of_pieces(first_pieces):
    """The gradient reaches the vector of the one word, and no other."""
    vectors = torch.ones(1, 3, 1, requires_grad=True)
    [(words, _)] = first_pieces(vectors, torch.tensor([[-100, 1, -100]]))
    words.sum().backward()
    return vectors.grad


# tagger.py


def bare_tagger(CRFTagger, bonus=0.0):
    """The inputs are the emission scores. Steps from B-PER or I-PER to I-PER score `bonus`, and the rest 0."""
    tagger = CRFTagger(nn.Identity(), ["O", "B-PER", "I-PER"])
    tagger.crf.transitions.data = torch.tensor([[0, 0, 0], [0, 0, bonus], [0, 0, bonus]])
    return tagger


def loss_of_one_sentence(CRFTagger):
    """The gold path B-PER I-PER scores 2 + 1 + 1 = 4, and log Z is 4.6013."""
    scores, tags = torch.tensor([[[0.0, 2, 0], [1, 0, 1]]]), torch.tensor([[1, 2]])
    return bare_tagger(CRFTagger, bonus=1.0)(scores, tags, torch.tensor([[True, True]]))


def loss_of_two_sentences(CRFTagger):
    """Two sentences of one word, whose own losses are 0.2395 and 1.0986."""
    scores, tags = torch.tensor([[[0.0, 2, 0]], [[0, 0, 0]]]), torch.tensor([[1], [0]])
    return bare_tagger(CRFTagger)(scores, tags, torch.tensor([[True], [True]]))


def loss_with_padding(CRFTagger):
    """With all scores 0, a word costs log 3. The first sentence has one word, and the second has two."""
    tags, mask = torch.tensor([[1, 0], [1, 2]]), torch.tensor([[True, False], [True, True]])
    return bare_tagger(CRFTagger)(torch.zeros(2, 2, 3), tags, mask)


def gradient_of_scores(CRFTagger):
    """The loss falls as the score of the gold label, B-PER, rises."""
    scores = torch.zeros(1, 1, 3, requires_grad=True)
    bare_tagger(CRFTagger)(scores, torch.tensor([[1]]), torch.tensor([[True]])).backward()
    return scores.grad


def best_path(CRFTagger):
    """B-PER I-PER scores 4 + 3, with its transition, and B-PER O scores 4 + 1."""
    scores = torch.tensor([[[0.0, 4, 0], [1, 0, 0]]])
    return bare_tagger(CRFTagger, bonus=3.0).decode(scores, torch.tensor([[True, True]]))


def best_valid_paths(CRFTagger):
    """The highest scores are those of O I-PER and of I-PER O. Neither is valid BIO."""
    scores = torch.tensor([[[9.0, 0, 0], [0, 1, 6]], [[0, 1, 6], [9, 0, 0]]])
    return bare_tagger(CRFTagger).decode(scores, torch.tensor([[True, True], [True, True]]))


def valid_path_with_another_start(CRFTagger):
    """O I-PER scores highest and is not valid BIO. B-PER I-PER scores 7, and O B-PER only 3."""
    scores = torch.tensor([[[2.0, 1, 0], [0, 1, 6]]])
    return bare_tagger(CRFTagger).decode(scores, torch.tensor([[True, True]]))


def best_of_all_paths(CRFTagger):
    """Without constraints, O I-PER may win."""
    scores = torch.tensor([[[9.0, 0, 0], [0, 1, 6]]])
    return bare_tagger(CRFTagger).decode(scores, torch.tensor([[True, True]]), constrained=False)


def paths_with_padding(CRFTagger):
    """The first sentence has one word, and the second has two."""
    scores = torch.tensor([[[0.0, 2, 0], [1, 0, 0]], [[0, 2, 0], [1, 0, 0]]])
    return bare_tagger(CRFTagger).decode(scores, torch.tensor([[True, False], [True, True]]))


def tagger_after_decoding(CRFTagger):
    """Decoding leaves a new tagger in training mode, with its transitions as they were."""
    tagger = bare_tagger(CRFTagger)
    tagger.decode(torch.tensor([[[0.0, 2, 0]]]), torch.tensor([[True]]))
    return tagger.training, tagger.crf.transitions


def large_scores(CRFTagger):
    """O I-PER is not valid BIO, however high it scores."""
    scores = torch.tensor([[[1000.0, 0, 0], [0, 1, 1000]]])
    return bare_tagger(CRFTagger).decode(scores, torch.tensor([[True, True]]))


def number_of_labels(build_tagger):
    """The shapes of the scores for a sentence of two words, and of the transitions."""
    tagger = build_tagger(LABELS)
    return list(tagger.encoder(torch.tensor([[1, 2]])).shape), list(tagger.crf.transitions.shape)


def size_of_vocabulary(build_tagger):
    """The number of ids that the encoder has a vector for."""
    return len(build_tagger(LABELS, vocab=30, hidden=16, heads=2, layers=1).encoder.embed.weight)


# training.py


def one_step(train):
    """Both weights are too low, and Adam's first step moves each by the learning rate."""
    model = Recorder(slope=0.5, offset=-1.0)
    train(model, [example([1.0], [2])], epochs=1, batch_size=1, lr=0.25)
    return model.slope, model.offset


def three_steps(train):
    """The slope after three steps of one Adam, each on the gradient of its own batch."""
    model = Recorder()
    train(model, [example([1.0], [3])], epochs=3, batch_size=1, lr=0.5)
    return model.slope


def steps_in_one_epoch(train):
    """The slope after one epoch of three equal batches."""
    model = Recorder()
    train(model, [example([1.0], [3])] * 3, epochs=1, batch_size=1, lr=0.5)
    return model.slope


def loss_of_each_epoch(train):
    """Two equal sentences in one batch. Each has the error 3, and after one step the error 2."""
    return train(Recorder(), [example([1.0], [3])] * 2, epochs=2, batch_size=2, lr=0.5)


def batch_sizes(train):
    """The sizes of the batches in one epoch of three examples."""
    model = Recorder()
    train(model, numbered(3), epochs=1, batch_size=2, lr=0.25)
    return [len(batch) for batch in model.batches]


def unequal_batches(train):
    """The sentences have the losses 1, 1 and 16, and the model hardly moves."""
    examples = [example([1.0], [1]), example([1.0], [1]), example([1.0], [4])]
    return train(Recorder(), examples, epochs=1, batch_size=2, lr=1e-9)


def new_orders(train):
    """Each epoch is one batch, which shows the order of the ten examples."""
    model = Recorder()
    train(model, numbered(10), epochs=2, batch_size=10, lr=0.25)
    first, second = model.batches
    return {"first epoch is shuffled": first != sorted(first), "second has a new order": second != first}


def seeds(train):
    """Three runs of one batch, with the seeds 1, 1 and 2."""
    model = Recorder()
    for seed in (1, 1, 2):
        train(model, numbered(10), epochs=1, batch_size=10, lr=0.25, seed=seed)
    first, again, other = model.batches
    return {"same seed, same order": again == first, "other seed, other order": other != first}


def examples_afterwards(train):
    """The caller's list keeps its order."""
    examples = numbered(10)
    train(Recorder(), examples, epochs=1, batch_size=10, lr=0.25)
    return [int(inputs) for inputs, _ in examples]


def pauses(train):
    """Two epochs of two batches. `pause` notes how many batches came before it, and turns to evaluation mode."""
    model = Recorder()
    train(model, numbered(2), epochs=2, batch_size=1, lr=0.25, after_epoch=model.pause)
    return {"pauses": model.pauses, "in training mode": model.modes}


# analysis.py


def three_decoders(compare_decoders, CRFTagger):
    """The gold labels are B-PER I-PER. Greedy gives I-PER O, Viterbi I-PER I-PER, and constrained B-PER I-PER."""
    return compare_decoders(bare_tagger(CRFTagger, bonus=2.0), [example([[0.0, 2, 4], [2, 0, 1]], [1, 2])])


def one_entity_missed(compare_decoders, CRFTagger):
    """The gold labels are B-PER B-PER, and every decoder gives B-PER O."""
    return compare_decoders(bare_tagger(CRFTagger), [example([[0.0, 2, 0], [2, 0, 0]], [1, 1])])


def two_invalid_sentences(compare_decoders, CRFTagger):
    """In both sentences the gold label is B-PER, and the highest score is that of I-PER."""
    return compare_decoders(bare_tagger(CRFTagger), [example([[0.0, 1, 2]], [1])] * 2)


def one_batch(compare_decoders, CRFTagger):
    """Every decoder finds both entities of the first sentence, and misses the one word of the second."""
    examples = [example([[0.0, 2, 0], [0, 2, 0]], [1, 1]), example([[2.0, 0, 0]], [1])]
    return compare_decoders(bare_tagger(CRFTagger), examples)


def two_batches(compare_decoders, CRFTagger):
    """Every decoder finds both entities of the first batch, and misses the one word of the second."""
    examples = [example([[0.0, 2, 0], [0, 2, 0]], [1, 1]), example([[2.0, 0, 0]], [1])]
    return compare_decoders(bare_tagger(CRFTagger), examples, batch_size=1)


def dropout(compare_decoders, CRFTagger):
    """The gold label, B-PER, has the highest score. But in training mode this encoder gives only zeros."""
    tagger = CRFTagger(nn.Dropout(1.0), LABELS)
    return compare_decoders(tagger, [example([[0.0, 2, 0]], [1])])


def sentences_at_once(compare_decoders, CRFTagger):
    """The most sentences that the encoder is given in one call. It must not be over `batch_size`."""
    tagger, sizes = bare_tagger(CRFTagger), [1]
    tagger.encoder.register_forward_hook(lambda encoder, inputs, scores: sizes.append(len(scores)))
    compare_decoders(tagger, [example([[0.0, 2, 0]], [1])] * 2, batch_size=1)
    return max(sizes)


def steps(labels, note):
    """The step from label i to label j scores 10i + j."""
    ids = torch.arange(float(len(labels)))
    return case(10 * ids[:, None] + ids, labels, note=note)


# weak.py

NAMES = {"New York": "LOC", "New York Times": "ORG", "York": "LOC", "Ann": "PER"}
CUES = {"in": "LOC", "dr": "PER"}


def sentence(text, table, note=""):
    words = text.split()
    return case(words, table, note=lambda expected, actual: f"{note}\n{picture(words, expected, actual)}".strip())


def short_sentences(vocabulary, table):
    """Every sentence of up to three of these words."""
    return [sentence(" ".join(words), table) for n in range(4) for words in itertools.product(vocabulary, repeat=n)]


# active.py


def crf(emissions, note, transitions=((0, 0), (0, 0))):
    return case(torch.tensor(emissions).float(), torch.tensor(transitions).float(), note=note)


SKEWED = [[0, 2], [-1, 0]]

CASES = {
    "make_batch": [
        case([example([7], [3]), example([5, 9, 4], [1, 2, 4])], note="The first sentence needs two pads."),
        batch_dtypes,
        case([example([3, 1], [1, 0]), example([6], [2])], note="The second word has the tag 0, and is real."),
        case([example([3, 0], [1, 2]), example([6], [2])], note="The second word has the id 0, and is real."),
        case([example([[0.5, 1], [2, 3]], [1, 2]), example([[4.5, 5]], [1])], note="The inputs are word vectors."),
    ],
    "first_pieces": [
        pieces([[-100, 1, 2, -100]], "Two words of one piece each, between two special tokens."),
        pieces([[-100, 1, -100, 3, -100]], "The first word has two pieces."),
        pieces([[-100, 0, 1, 0, -100]], "Two of the three words have the label 0."),
        pieces([[-100, 1, -100, -100], [-100, 5, 6, -100]], "A row of one word, and a row of two."),
        gradient_of_pieces,
        pieces([[1, 1]], "There are no special tokens, and the two words have the same label."),
        case(torch.tensor([[[math.nan], [1.0]]]), torch.tensor([[-100, 1]]), note="The ignored piece holds NaN."),
    ],
    "CRFTagger": [
        loss_of_one_sentence,
        loss_of_two_sentences,
        loss_with_padding,
        gradient_of_scores,
        best_path,
        best_valid_paths,
        valid_path_with_another_start,
        best_of_all_paths,
        paths_with_padding,
        tagger_after_decoding,
        large_scores,
    ],
    "build_tagger": [number_of_labels, size_of_vocabulary],
    "train": [
        one_step,
        steps_in_one_epoch,
        three_steps,
        loss_of_each_epoch,
        batch_sizes,
        # What a wrong loop gives for these two depends on how it shuffles, so only right or wrong is compared.
        scenario(unequal_batches, view=lambda losses: abs(float(losses[0]) - 6) < 0.1),
        scenario(examples_afterwards, view=lambda inputs: inputs == list(range(1, 11))),
        new_orders,
        seeds,
        pauses,
    ],
    "compare_decoders": [
        three_decoders,
        one_entity_missed,
        two_invalid_sentences,
        one_batch,
        two_batches,
        dropout,
        sentences_at_once,
    ],
    "forbidden_transitions": [
        steps(LABELS, "With one type, BIO forbids one step."),
        steps([*LABELS, "B-LOC", "I-LOC"], "With two types, BIO forbids six steps."),
        steps(["I-PER", "B-PER", "O"], "The labels may come in any order."),
        case(torch.full((3, 3), -0.1234), LABELS, note="A score is given as it is, whatever its sign."),
    ],
    "dictionary_spans": [
        sentence("we met Ann today", NAMES, "A name of one word."),
        sentence("in New York today", NAMES, "One name lies inside another."),
        sentence("the New York Times said", NAMES, "Two names start at the same word."),
        sentence("we met Ann", NAMES, "A name ends the sentence."),
        sentence("Ann York too", NAMES, "Two names touch."),
        sentence("ann and Ann .", NAMES, "Case matters."),
        sentence("Anna and Ann .", NAMES, "Names match whole words."),
        sentence("A B C D E F G H I J K L", {"A B C D E F G H I J K L": "ORG"}, "A name may be long."),
        short_sentences(["New", "York", "to"], {"New": "ORG", "New to York": "LOC", "York": "PER"}),
    ],
    "cue_spans": [
        sentence("in New York today", CUES, "A cue, and a run of two name-like words."),
        sentence("In Lima today", CUES, "The cue has a capital."),
        sentence("in Lima Dr Li spoke", CUES, "A second cue ends the first run."),
        sentence("in town today", CUES, "No name-like word follows the cue."),
        sentence("so in Lima", CUES, "The run ends the sentence."),
        sentence("in NATO today", CUES, "Only the first character of a word matters."),
        sentence("in Lima , today", CUES, "A comma is not name-like."),
        sentence("in A B C D E F G H I J K L", CUES, "A run may be long."),
        [sentence("in Évora today", CUES, "É is an upper-case letter."), *short_sentences(["in", "Lima", "Dr"], CUES)],
    ],
    "vote": [
        case([[("PER", 0, 1)]], note="One vote is enough by default."),
        case([[("LOC", 1, 3)], [("PER", 1, 4)], [("LOC", 1, 3)]], note="Two votes against a longer span with one."),
        case([[("PER", 0, 1)], [("PER", 0, 3)], [("LOC", 2, 3)]], note="Three spans with one vote each."),
        case([[("PER", 0, 1), ("LOC", 3, 5)], [("PER", 0, 1)]], note="The result goes from left to right."),
        case([[("LOC", 0, 1), ("PER", 3, 5)], [("PER", 3, 5)]], note="The span on the right has more votes."),
        case([[("PER", 0, 1), ("LOC", 3, 5)], [("LOC", 3, 5)]], 2, note="Only one span has two votes."),
        case([[("LOC", 0, 1), ("PER", 1, 2)]], note="The spans touch, and share no word."),
        case([[("LOC", 1, 3)], [("PER", 0, 2)]], note="The spans have equal votes and lengths."),
        case([[("PER", 0, 1)], [("LOC", 0, 1)]], note="The spans differ only in type."),
        case([[("LOC", 0, 1)], [("ORG", 0, 3)], [("PER", 2, 6)]], note="The middle span overlaps both others."),
        [case([], note="There are no functions."), case([[], []], note="Both functions abstain.")],
    ],
    "least_confidence": [
        crf([[1, 0]], "One word, whose labels have the probabilities 0.7311 and 0.2689."),
        crf([[1, 0], [1, 0]], "The paths 00, 01, 10 and 11 score 2, 3, 0 and 0.", SKEWED),
        crf([[800, 801]], "Large scores, of which only the difference matters."),
        crf([[0, 0], [0, 0]], "Three paths tie, and the fourth is impossible.", [[0, -math.inf], [0, 0]]),
    ],
    "token_entropy": [
        crf([[1, 0]], "One word, whose labels have the probabilities 0.7311 and 0.2689."),
        crf([[1, 0], [0, 0]], "The two words have the entropies 0.5822 and 0.6931."),
        crf([[1, 0], [1, 0]], "The paths 00, 01, 10 and 11 score 2, 3, 0 and 0.", SKEWED),
        crf([[0, -800]], "The probability of the second label rounds to 0."),
        crf([[800, 801]], "Large scores, of which only the difference matters."),
    ],
    "choose_sentences": [
        case([0.2, 0.9, 0.5], [1, 1, 1], [], 9, note="All three fit, and the most uncertain comes first."),
        case([0.9, 0.8, 0.7], [3, 3, 3], [], 7, note="There is room for two sentences of three words."),
        case([0.9, 0.8, 0.7], [3, 9, 2], [], 6, note="The second sentence does not fit, but the third does."),
        case([0.9, 0.8, 0.7], [2, 3, 4], [], 5, note="The first two use up the budget exactly."),
        case([0.9, 0.8, 0.7], [2, 2, 2], [0], 5, note="Sentence 0 is labelled already."),
        case([0.5, 0.5, 0.5], [2, 2, 2], [], 9, note="The three are equally uncertain."),
        case([-2.0, 0.0, -1.0], [1, 1, 1], [], 9, note="An uncertainty may be 0 or negative."),
        [case([], [], [], 5, note="The pool is empty."), case([0.5], [1], [], 0, note="There is no budget.")],
    ],
}
