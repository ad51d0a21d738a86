"""Small cases for each exercise, from the main idea to the edges. They give examples and hints, and no points."""

import numpy as np
import torch
from emission_notes import (
    columns,
    first_wrong_row,
    first_wrong_word,
    in_range,
    missing_features,
    row_sums,
    under_pieces,
    weights_and_bias,
)
from fixed_weights import fill

from seqcheck import case, scenario

WEIGHTS, BIAS = np.array([[1.0, 0.0], [0.0, 1.0], [0.5, -1.0]]), np.array([0.0, 0.5, 1.0])
SCORES = torch.tensor([[[2.0, 0.0], [0.0, 3.0], [1.0, 5.0]], [[1.0, 2.5], [4.0, 1.0], [-1.0, -3.0]]])
inputs = np.array([[2.0, 0.0], [1.0, 3.0]])
vocabulary = {"the": 0, "Ada": 1, "<unk>": 2, "ran": 3, "<edge>": 4}
large_note = "Scores may be near 1000 or -1000. exp(1000) is too large for a float, and exp(-1000) is too small."


def window(*words):
    return case(list(words), vocabulary, note=first_wrong_word(words, len(vocabulary)))


def spelling(*words):
    return [case(word, note=missing_features, view=sorted) for word in words]


def with_weights(tagger):
    tagger.weights, tagger.bias = WEIGHTS.copy(), BIAS.copy()
    return tagger


def tagger_scores(LogLinearTagger):
    """These are the scores of two tokens. The first has one feature, and the second has both."""
    return with_weights(LogLinearTagger(2, 3)).scores([[0], [1, 0]])


def tagger_predictions(LogLinearTagger):
    """Each token gets its own best label."""
    return with_weights(LogLinearTagger(2, 3)).predict([[0], [1], [0], [1]])


def update(active, labels, about):
    def updated(LogLinearTagger):
        tagger = with_weights(LogLinearTagger(2, 3))
        tagger.update(active, labels, 0.5)
        return tagger.weights, tagger.bias

    return scenario(updated, weights_and_bias(about))


def new_tagger(LogLinearTagger):
    """A new tagger's weights (L, D) and bias (L) are all zero."""
    tagger = LogLinearTagger(2, 3)
    return tagger.weights, tagger.bias


def no_features(LogLinearTagger):
    """A token may have no features."""
    return with_weights(LogLinearTagger(2, 3)).scores([[]])


def large_update(LogLinearTagger):
    tagger = LogLinearTagger(2, 2)
    tagger.weights = np.array([[900.0, -900.0], [901.0, -901.0]])
    tagger.update([[0], [1]], [0, 0], 0.5)
    return tagger.weights, tagger.bias


def invalid(*sequences, note):
    return case([labels.split() for labels in sequences], note=note)


def with_layer(head):
    known = {"weight": torch.tensor([[1.0, 0.0], [0.0, 1.0], [0.5, -1.0]]), "bias": torch.tensor([0.0, 0.5, 1.0])}
    head.linear.load_state_dict(known, strict=False)
    return head.eval()


def head_size(EmissionHead):
    """This is the number of parameters for 2 hidden numbers and 3 labels."""
    return sum(parameter.numel() for parameter in EmissionHead(2, 3).parameters())


def head_scores(EmissionHead):
    """Two sentences of two tokens. Each token gets a raw score for each label."""
    return with_layer(EmissionHead(2, 3))(torch.tensor([[[2.0, 0.0], [1.0, 3.0]], [[-1.0, 1.0], [0.0, 2.0]]]))


def head_of_one_token(EmissionHead):
    """One sentence of one token still gives the shape (B, T, L)."""
    return with_layer(EmissionHead(2, 3))(torch.tensor([[[-2.0, 1.0]]]))


def head_in_training(EmissionHead):
    """Training mode gives the same scores as evaluation mode."""
    head, states = with_layer(EmissionHead(2, 3)), torch.ones(4, 25, 2)
    return torch.allclose(head.eval()(states), head.train()(states))


def head_gradient(EmissionHead):
    """Gradients flow back to the hidden states."""
    states = torch.ones(1, 1, 2, requires_grad=True)
    with_layer(EmissionHead(2, 3))(states).sum().backward()
    return states.grad


def small(TinyBertNER):
    model = TinyBertNER(vocab=10, hidden=8, heads=2, layers=3, num_labels=2)
    fill(model)
    return model.eval()


def model_size(TinyBertNER):
    """The parts should have 80 (embed), 1,024 (pos), 7,512 (encoder) and 18 (head) parameters."""
    model = TinyBertNER(vocab=10, hidden=8, heads=2, layers=3, num_labels=2)
    return sum(parameter.numel() for parameter in model.parameters())


def one_sentence(TinyBertNER):
    """One sentence with no padding, scored with the weights of fixed_weights.py."""
    return small(TinyBertNER)(torch.tensor([[3, 1, 4]]))


def real_scores(rows, about):
    ids = torch.tensor(rows)

    def scores(TinyBertNER):
        return small(TinyBertNER)(ids.clone())[ids != 0]

    return scenario(scores, f"{about} These are the scores of the real tokens, with the weights of fixed_weights.py.")


def model_in_training(TinyBertNER):
    """Training mode gives the same scores as evaluation mode."""
    model, ids = small(TinyBertNER), torch.tensor([[3, 1], [5, 9]])
    return torch.allclose(model.eval()(ids), model.train()(ids), atol=1e-4)


def padding_in_training(TinyBertNER):
    """In training mode too, padding does not change the scores of a real token."""
    model = small(TinyBertNER).train()
    return torch.allclose(model(torch.tensor([[3, 0]]))[0, 0], model(torch.tensor([[3]]))[0, 0], atol=1e-4)


def padding_under_no_grad(TinyBertNER):
    """Under `torch.no_grad()`, PyTorch takes a faster route. These are the scores of the one real token."""
    with torch.no_grad():
        scores = small(TinyBertNER)(torch.tensor([[3, 0]]))
    return scores[0, 0]


def without_gradient(TinyBertNER):
    """These are the parts with a parameter that gets no gradient."""
    model = small(TinyBertNER)
    model(torch.tensor([[3, 1], [5, 9]])).sum().backward()
    return sorted({name.split(".")[0] for name, parameter in model.named_parameters() if parameter.grad is None})


def padding_index(TinyBertNER):
    """`embed` knows which id is padding."""
    return small(TinyBertNER).embed.padding_idx


def head_class(TinyBertNER, EmissionHead):
    """`head` is an EmissionHead."""
    return isinstance(small(TinyBertNER).head, EmissionHead)


def longest_row(TinyBertNER):
    """A row may have 128 tokens."""
    return small(TinyBertNER)(torch.full((1, 128), 3)).shape


def align(word_ids, word_labels):
    return case(word_ids, word_labels, note=under_pieces(word_ids))


def to_words(word_ids, piece_labels):
    return case(word_ids, piece_labels, note=columns(word_ids=word_ids, labels=piece_labels))


def loss(labels, note, scale=1, **options):
    return case(scale * SCORES, torch.tensor(labels), note=note, **options)


def loss_gradient(masked_loss):
    """This is the gradient with respect to the scores. It is zero where a position does not count."""
    scores = torch.tensor([[[1.0, 1.0], [2.0, 0.0]]], requires_grad=True)
    masked_loss(scores, torch.tensor([[0, -100]])).backward()
    return scores.grad


def greedy(*mask):
    return case(SCORES, torch.tensor(mask).bool(), note=first_wrong_row)


def greedy_from_a_model(greedy_decode):
    """Scores may require gradients."""
    return greedy_decode(torch.tensor([[[1.0, 2.0]]], requires_grad=True), torch.tensor([[True]]))


STATES = torch.tensor([[[1.0, 0.0], [0.0, 1.0], [1.0, 2.0]]])
TO_QUERY = torch.tensor([[1.0, 0.0, 1.0, 0.0], [2.0, 1.0, 0.0, 0.0]])
TO_KEY = torch.tensor([[0.0, 1.0, 1.0, 0.0], [1.0, 0.0, 0.0, 1.0]])
TO_VALUE = torch.tensor([[4.0], [-2.0]])


def attend(real, note, scale=1):
    """Only the rows of real tokens have one right value."""
    mask = None if all(real) else torch.tensor([real])

    def real_rows(result):
        return [table[0][torch.tensor(real)] for table in result]

    return case(STATES, scale * TO_QUERY, TO_KEY, TO_VALUE, mask, note=note, view=real_rows)


def attention_gradients(self_attention):
    """These are the gradients of the three maps."""
    maps = [table.requires_grad_() for table in (TO_QUERY, TO_KEY, TO_VALUE)]
    self_attention(STATES, *maps)[0].sum().backward()
    return [table.grad for table in maps]


CASES = {
    "logistic_log_probs": [
        case(WEIGHTS, BIAS, inputs, note=row_sums),
        case(WEIGHTS, BIAS, np.array([[2.0, 0.0], [1.0, 3.0], [-1.0, 1.0]]), note=row_sums),
        case(WEIGHTS, BIAS, inputs[:1], note=row_sums),
        case(WEIGHTS, BIAS, np.array([[900.0, 0.0], [-900.0, 0.0]]), note=large_note, view=in_range),
        case(WEIGHTS, BIAS, np.array([[900.0, 0.0]]), note=large_note),
    ],
    "gradient_step": [
        case(WEIGHTS, BIAS, inputs[1:], np.array([2]), 0.5, note=weights_and_bias("There is one input.")),
        case(WEIGHTS, BIAS, inputs, np.array([2, 0]), 0.5, note=weights_and_bias("There are two inputs.")),
        case(WEIGHTS, BIAS, inputs, np.array([1, 1]), 0.5, note=weights_and_bias("One class occurs twice.")),
        case(300 * WEIGHTS, BIAS, inputs, np.array([2, 0]), 0.5, note=large_note, view=in_range),
    ],
    "window_features": [
        window("ran", "the"),
        window("Ada", "ran", "the"),
        window("the", "dog"),
        window("ran", "the", "ran"),
        [window("The"), window()],
    ],
    "spelling_features": [
        spelling("walked"),
        spelling("Paris"),
        spelling("NASA", "iPod"),
        spelling("mp3s"),
        spelling("2020", "@bob"),
        spelling("of", "Åse"),
    ],
    "LogLinearTagger": [
        tagger_scores,
        tagger_predictions,
        update([[0]], [1], "The update is on one token."),
        update([[0], [1]], [1, 2], "The update is on two tokens."),
        update([[0], [0, 1]], [1, 2], "The two tokens share feature 0."),
        [new_tagger, no_features],
        scenario(large_update, large_note, in_range),
    ],
    "count_invalid": [
        invalid("O I-PER O I-LOC", "O B-PER", "O", note="Only the first sequence is invalid, and it counts once."),
        invalid("B-PER I-PER I-PER O", note="An entity may have three tokens."),
        invalid("B-PER I-LOC O", note="I-LOC cannot continue a person."),
        [
            invalid("I-PER O", note="No sequence may start with an I- label."),
            invalid("I-PER O B-PER", note="No sequence may start with an I- label, however it ends."),
            invalid("O B-LOC", "I-LOC O", note="An entity cannot go on into the next sequence."),
        ],
        invalid("B-pop-song I-pop-star", note="A type may have a hyphen in it."),
        invalid("", "O", note="An empty sequence is valid."),
    ],
    "EmissionHead": [head_size, head_scores, head_of_one_token, head_in_training, head_gradient],
    "TinyBertNER": [
        model_size,
        one_sentence,
        real_scores([[3, 1], [5, 9]], "Two sentences have no effect on each other."),
        real_scores([[3, 0, 0], [5, 9, 2]], "Sentence 0 ends in padding."),
        real_scores([[0, 3, 1], [7, 0, 4]], "Padding may stand at the start or in the middle."),
        model_in_training,
        padding_in_training,
        padding_under_no_grad,
        without_gradient,
        padding_index,
        head_class,
        longest_row,
    ],
    "self_attention": [
        attend([True, True, True], "The states are 2 wide, the keys 4 and the values 1. There is no padding."),
        attend([True, True, False], "The last token is padding, so its own row does not matter."),
        attend([False, True, True], "The first token is padding, so its own row does not matter."),
        attention_gradients,
        attend([True, True, True], large_note, scale=100),
        attend([True, False, False], "Every score is -100 or lower, and the padding still gets nothing.", scale=-300),
    ],
    "align_labels": [
        align([None, 0, 0, 1, 2, 2, None], [1, 0, 5]),
        align([None, 0, 1, 1, 1, None], [4, 4]),
        align([None, 0, 2, 2, None], [1, 0, 5]),
        align([None, 0, None], [3, 4]),
        [align([0, None, 1], [1, 2]), align([], [])],
    ],
    "labels_to_words": [
        to_words([None, 0, 0, 1, 2, 2, None], [6, 1, 2, 0, 5, 4, 3]),
        to_words([None, 0, 1, 1, 2, None], [0, 4, 4, 4, 4, 0]),
        to_words([None, 0, 0, 1, None], [-100, 1, -100, 5, -100]),
        to_words([None, 1, 3, 3], [6, 1, 2, 5]),
        to_words([None], [6]),
    ],
    "masked_loss": [
        loss([[0, 0, 1], [1, 0, 1]], "All six positions count."),
        loss([[0, 0, 1], [1, -100, -100]], "Four positions count, three of them in sentence 0."),
        loss([[-100, 0, -100], [0, -100, 1]], "Ignored positions may stand anywhere."),
        loss_gradient,
        loss([[-100] * 3] * 2, "No position counts."),
        loss([[0, 0, 0], [1, 0, 1]], large_note, scale=200, view=in_range),
    ],
    "greedy_decode": [
        greedy([1, 1, 1], [1, 1, 1]),
        greedy([1, 1, 0], [1, 0, 0]),
        greedy([0, 1, 1], [1, 0, 1]),
        greedy([0, 0, 0], [0, 1, 0]),
        greedy_from_a_model,
    ],
}
