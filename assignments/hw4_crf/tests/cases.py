"""Small cases for each exercise, from the main idea to the edges. They give examples and hints, and no points."""

import numbers

import torch
from crf_examples import INF, number, tensors
from crf_notes import (
    batch_note,
    constraint_note,
    finite_or_not,
    first_wrong_cell,
    in_range,
    path_and_score,
    path_note,
    score_alone,
    signs,
    step_note,
)

from seqcheck import case, scenario

# The emissions and the transitions of one sentence each.
short = tensors([[2, 7], [6, 4], [9, 1]], [[0, 1], [4, 3]])
longer = tensors([[5, 3, 3], [4, 2, 9], [5, 2, 1], [9, 4, 5]], [[4, 6, 0], [7, 2, 8], [5, 3, 1]])
pair = tensors([[1, 0], [0, 2]], [[1, 0], [3, 1]])
close = tensors([[1, 2, 0], [3, 0, 2], [0, 2, 1], [2, 1, 3]], [[1, 0, 3], [2, 1, 0], [0, 3, 2]])
one_token = tensors([[1, 3]], [[5, 4], [6, 2]])
negative = tensors([[-3, -1], [-2, -5]], [[-1, -4], [-6, -1]])
high = tensors([[900, 901], [902, 900]], [[0, 0], [2, 0]])
low = tensors([[-900, -901], [-902, -900]], [[0, 0], [2, 0]])
strong = tensors([[1, 0], [0, 2]], [[900, 901], [903, 900]])
unreachable = tensors([[1, 2], [0, 3], [1, 0]], [[0, -INF], [2, -INF]])
impossible = tensors([[1, 2], [0, 3]], [[-INF, -INF], [-INF, -INF]])

large_note = "In float32, exp(89) is already infinite, and exp(-104) is 0."
underflow_note = "Each token alone is harmless, but a whole path scores about -800, and exp(-800) is 0 in any float."
unreachable_note = "No transition leads to label 1, but there are still paths."
impossible_note = "Every transition is impossible, and so is every path."
one_token_note = "A sentence of one token uses no transition."
gradient_note = "These are the gradients of the emissions and of the transitions."

EMISSIONS = torch.tensor([[1.0, 0.0], [0.0, 2.0], [3.0, 1.0]])
TRANSITIONS = torch.tensor([[1.0, 0.0], [3.0, 1.5]])


def path_table(sentence, note=""):
    return case(*sentence, note=note, view=lambda scores: sorted(scores.items()))


def path_score_type(all_paths):
    """A score is a float."""
    return all(isinstance(score, float) for score in all_paths(EMISSIONS, TRANSITIONS).values())


def tagged(sentence, tags, note, view=number):
    return case(*sentence, torch.tensor(tags), note=note, view=view)


def score_gradients(crf_score):
    emissions, transitions = EMISSIONS.requires_grad_(), TRANSITIONS.requires_grad_()
    crf_score(emissions, transitions, torch.tensor([1, 1, 1])).backward()
    return emissions.grad, transitions.grad


def score_shape(crf_score):
    """The score is a 0-d tensor, which has the shape ()."""
    return crf_score(EMISSIONS, TRANSITIONS, torch.tensor([0, 1, 1])).shape


def step(sentence):
    """The first two rows serve as the previous scores and the new emission."""
    emissions, transitions = sentence
    return case(emissions[0].clone(), transitions, emissions[1].clone(), note=step_note)


def step_types(viterbi_step):
    """Both results are tensors, and the pointers are long."""
    scores, pointers = viterbi_step(EMISSIONS[0], TRANSITIONS, EMISSIONS[1])
    return torch.is_tensor(scores), str(pointers.dtype)


def trellis(sentence):
    return case(*sentence, note=first_wrong_cell("at token {}, label {}"))


def trellis_type(viterbi_trellis):
    """The trellis is one tensor."""
    return torch.is_tensor(viterbi_trellis(EMISSIONS, TRANSITIONS))


def best_path(sentence):
    return case(*sentence, note=path_note, view=path_and_score)


def viterbi_underflow(viterbi):
    return viterbi(torch.tensor([[-80.0, -81.0]] * 10), torch.zeros(2, 2))


def far_behind(viterbi):
    """Of 24 labels, label 0 has the lowest cell at the middle token, and yet the best path goes through it."""
    emissions, transitions = torch.full((3, 24), 2.0), torch.zeros(24, 24)
    emissions[0, 0], emissions[1, 0], emissions[0, 2], transitions[0, 1] = 0, 1, 3, 5
    return viterbi(emissions, transitions)


def viterbi_types(viterbi):
    """The path is a list of ints and the score is a float. Neither is a tensor, or holds one."""
    path, score = viterbi(EMISSIONS, TRANSITIONS)
    return isinstance(path[0], numbers.Integral), isinstance(score, numbers.Real)


def partition_underflow(log_partition):
    return log_partition(torch.tensor([[-80.0, -81.0]] * 10), torch.zeros(2, 2))


def partition_gradients(log_partition):
    emissions, transitions = EMISSIONS.requires_grad_(), TRANSITIONS.requires_grad_()
    log_partition(emissions, transitions).backward()
    return emissions.grad, transitions.grad


def partition_shape(log_partition):
    """log Z is a 0-d tensor, which has the shape ()."""
    return log_partition(EMISSIONS, TRANSITIONS).shape


def loss_gradients(negative_log_likelihood):
    emissions, transitions = EMISSIONS.requires_grad_(), TRANSITIONS.requires_grad_()
    negative_log_likelihood(emissions, transitions, torch.tensor([0, 1, 1])).backward()
    return emissions.grad, transitions.grad


def loss_shape(negative_log_likelihood):
    """The loss is a 0-d tensor, which has the shape ()."""
    return negative_log_likelihood(EMISSIONS, TRANSITIONS, torch.tensor([0, 1, 1])).shape


def table(sentence, about=""):
    return case(*sentence, note=first_wrong_cell("at token {}, label {}", about))


def forward_underflow(forward_table):
    return forward_table(torch.tensor([[-80.0, -81.0]] * 10), torch.zeros(2, 2))[-1]


def backward_underflow(backward_table):
    return backward_table(torch.tensor([[-80.0, -81.0]] * 11), torch.zeros(2, 2))[0]


def probabilities(sentence, about=""):
    return case(*sentence, note=first_wrong_cell("the probability that token {} has label {}", about))


def marginals_underflow(marginals):
    return marginals(torch.tensor([[-80.0, -81.0]] * 10), torch.zeros(2, 2))[0]


def marginals_type(marginals):
    """The marginals are one tensor."""
    return torch.is_tensor(marginals(EMISSIONS, TRANSITIONS))


def rule(*labels):
    return case(list(labels), note=constraint_note(labels), view=signs)


def constraint_types(bio_constraints):
    """Both results are float tensors."""
    return [table.is_floating_point() for table in bio_constraints(["O", "B-PER"])]


def with_transitions(crf):
    crf.load_state_dict({"transitions": torch.tensor([[0.0, 1.0], [4.0, 3.0]])}, strict=False)
    return crf


def real_tokens(lengths):
    return torch.arange(3) < torch.tensor(lengths)[:, None]


BATCH = torch.tensor([[[2.0, 7.0], [6.0, 4.0], [9.0, 1.0]], [[2.0, 1.0], [0.0, 2.5], [8.0, 0.0]]])
TAGS = torch.tensor([[0, 1, 1], [1, 1, 0]])


def loss_of_one(CRF):
    """A batch of one sentence, with no padding."""
    return with_transitions(CRF(2))(BATCH[:1], TAGS[:1], torch.tensor([[True, True, True]]))


def batch_loss(lengths, note):
    mask = real_tokens(lengths)

    def loss(CRF):
        return with_transitions(CRF(2))(BATCH, TAGS, mask)

    return scenario(loss, note, number)


def ignored_tags(CRF):
    """The tags at padding may be -100."""
    mask = torch.tensor([[True, True, False]])
    return with_transitions(CRF(2))(BATCH[:1], torch.tensor([[0, 1, -100]]), mask)


def infinite_padding(CRF):
    """The emissions at padding may be -inf."""
    emissions = torch.tensor([[[1.0, 2.0], [-torch.inf, -torch.inf]]])
    return with_transitions(CRF(2))(emissions, torch.tensor([[0, 0]]), torch.tensor([[True, False]]))


def loss_without_mask(CRF):
    """No mask means no padding."""
    return with_transitions(CRF(2))(BATCH, TAGS)


def layer_gradients(CRF):
    crf, emissions = with_transitions(CRF(2)), BATCH[:1].requires_grad_()
    crf(emissions, TAGS[:1], torch.tensor([[True, True, False]])).backward()
    return emissions.grad, crf.transitions.grad


def batch_paths(lengths, about):
    mask = real_tokens(lengths)

    def paths(CRF):
        return with_transitions(CRF(2)).decode(BATCH, mask)

    return scenario(paths, batch_note(about))


def paths_from_a_model(CRF):
    return with_transitions(CRF(2)).decode(BATCH.requires_grad_())


def constrained(start, transitions, about):
    constraints = tuple(tensors(start, transitions))

    def paths(CRF):
        return with_transitions(CRF(2)).decode(BATCH, None, constraints)

    return scenario(paths, batch_note(about))


def constraints_are_for_one_call(CRF):
    """Decoding leaves the layer's transitions as they were."""
    crf = with_transitions(CRF(2))
    crf.decode(BATCH, None, (torch.zeros(2), torch.tensor([[0.0, -torch.inf], [0.0, 0.0]])))
    return crf.transitions


def new_layer(CRF):
    """The transitions of a new layer are all zero."""
    return CRF(2).transitions


def large_loss(CRF):
    return with_transitions(CRF(2))(100 * BATCH, TAGS)


def layer_keeps_arguments(CRF):
    """Neither method changes the caller's emissions or tags."""
    crf, mask = with_transitions(CRF(2)), torch.tensor([[True, True, True], [True, False, False]])
    crf(BATCH, TAGS, mask)
    crf.decode(BATCH, mask, (torch.tensor([0.0, -torch.inf]), torch.zeros(2, 2)))
    return BATCH, TAGS


def layer_types(CRF):
    """The loss is a 0-d tensor, with the shape (), and a path is a list of ints."""
    return CRF(2)(BATCH, TAGS).shape, isinstance(CRF(2).decode(BATCH)[0][0], numbers.Integral)


def as_crf(words, about, start=(0.75, 0.25)):
    """An HMM with two labels and three words. Only the scores of whole paths have one right value."""
    tables = tensors(start, [[0.2, 0.7], [0.4, 0.1]], [0.1, 0.5], [[0.5, 0.3, 0.2], [0.1, 0.8, 0.1]])
    return case(*(table.log() for table in tables), torch.tensor(words), note=joint_note(about), view=every_path)


def every_path(result):
    """The score of each path, in the order 0 0, 0 1, 1 0, 1 1."""
    emissions, transitions = map(torch.as_tensor, result)
    scores = emissions[0]
    for emission in emissions[1:]:
        scores = scores[..., None] + transitions + emission
    return scores


def joint_note(about):
    def note(expected, actual):
        right, found = (torch.tensor(scores).exp() for scores in (expected, actual))
        if right.shape != found.shape:
            return "The emissions need a row for each word, and a column for each label."
        path = tuple((~torch.isclose(right, found, rtol=1e-4)).nonzero()[0].tolist())
        values = f"the probability {right[path]:.4g}, and exp of your score is {found[path]:.4g}"
        return f"{about} The HMM gives the path {list(path)} {values}."

    return note


def gradient_without_autograd(partition_gradient):
    """The caller has switched gradients off."""
    with torch.no_grad():
        return partition_gradient(EMISSIONS, TRANSITIONS)


def gradient_of_parameters(partition_gradient):
    """The arguments already require gradients, as a model's do."""
    return partition_gradient(EMISSIONS.requires_grad_(), TRANSITIONS.requires_grad_())


CASES = {
    "all_paths": [
        [path_table(pair), path_table(short)],
        path_table(one_token, one_token_note),
        path_table(unreachable, "An impossible path scores -inf."),
        path_score_type,
    ],
    "crf_score": [
        [
            tagged(short, [0, 1, 1], "A path over 3 tokens has 3 emissions and 2 transitions."),
            tagged(longer, [1, 2, 0, 1], "A path over 4 tokens has 4 emissions and 3 transitions."),
        ],
        tagged(one_token, [1], one_token_note),
        scenario(score_gradients, f"{gradient_note} The path takes one transition twice."),
        [tagged(strong, [0, 1], "Scores may be large."), tagged(low, [1, 0], "Scores may be far below 0.")],
        score_shape,
    ],
    "viterbi_step": [[step(short), step(longer)], step(negative), step(strong), step_types],
    "viterbi_trellis": [
        [trellis(short), trellis(longer)],
        trellis(one_token),
        trellis(negative),
        [trellis(unreachable), trellis(impossible)],
        trellis_type,
    ],
    "viterbi": [
        [best_path(short), best_path(longer)],
        best_path(one_token),
        case(*negative, note="Every path scores below 0.", view=score_alone),
        scenario(viterbi_underflow, underflow_note, lambda result: in_range(score_alone(result))),
        [best_path(high), best_path(low), best_path(strong)],
        best_path(unreachable),
        case(*impossible, note=f"{impossible_note} Any path will do.", view=lambda r: finite_or_not(score_alone(r))),
        case(*tensors([[0, 0.0625]], [[0, 0], [0, 0]]), note="The score keeps all its digits.", view=score_alone),
        scenario(far_behind, view=score_alone),
        viterbi_types,
    ],
    "log_partition": [
        [
            case(*pair, note="The four paths score 2, 3, 3 and 3.", view=number),
            case(*close, note="Each of the 81 paths counts.", view=number),
        ],
        case(*one_token, note=one_token_note, view=number),
        scenario(partition_underflow, underflow_note, in_range),
        [case(*scores, note=large_note, view=in_range) for scores in (high, low, strong)],
        case(*unreachable, note=unreachable_note, view=finite_or_not),
        case(*impossible, note=impossible_note, view=finite_or_not),
        scenario(partition_gradients, gradient_note),
        [case(*scores, note="Scores may be large, of either sign.", view=number) for scores in (high, low, strong)],
        case(*unreachable, note=unreachable_note, view=number),
        partition_shape,
    ],
    "negative_log_likelihood": [
        [
            tagged(pair, [1, 0], "This path scores 3, and the other three score 2, 3 and 3."),
            tagged(close, [1, 2, 0, 1], "The loss belongs to the sentence as a whole."),
        ],
        tagged(tensors([[0, 900]], [[0, 0], [0, 0]]), [0], "The probability is too small for a float.", in_range),
        tagged(high, [0, 1], large_note, in_range),
        scenario(loss_gradients, gradient_note),
        tagged(tensors([[1, 0], [0, 2]], [[0, 0], [900, 0]]), [0, 0], "Transitions may be large."),
        loss_shape,
    ],
    "forward_table": [
        [table(pair, "Row 1 sums over two paths for each label."), table(close)],
        table(one_token, one_token_note),
        scenario(forward_underflow, f"{underflow_note} This is the last row.", in_range),
        [case(*scores, note=large_note, view=in_range) for scores in (high, low, strong)],
        table(unreachable, unreachable_note),
    ],
    "backward_table": [
        [table(pair, "From each label at token 0 there are two ways to go on."), table(close)],
        table(one_token, "Nothing is left to score after the last token."),
        scenario(backward_underflow, f"{underflow_note} This is row 0.", in_range),
        [case(*scores, note=large_note, view=in_range) for scores in (high, low, strong)],
        table(impossible, impossible_note),
    ],
    "marginals": [
        [probabilities(pair, "The paths 0 0, 0 1, 1 0 and 1 1 score 2, 3, 3 and 3."), probabilities(close)],
        probabilities(one_token, one_token_note),
        scenario(marginals_underflow, f"{underflow_note} This is the first row.", in_range),
        [case(*scores, note=large_note, view=in_range) for scores in (high, low, strong)],
        case(*unreachable, note=unreachable_note, view=finite_or_not),
        probabilities(unreachable, unreachable_note),
        marginals_type,
    ],
    "bio_constraints": [
        [rule("O", "B-PER", "I-PER"), rule("O", "B-PER", "I-PER", "B-LOC", "I-LOC")],
        rule("O", "B-LOC", "B-PER", "I-LOC", "I-PER"),
        [
            rule("O", "B-new-car", "I-new-car", "B-new-art", "I-new-art"),
            rule("O", "B-a-car", "I-a-car", "B-b-car", "I-b-car"),
        ],
        [rule("I-PER", "O"), rule("B-PER", "I-PER"), rule("O", "B-GEO", "I-GEO", "B-GEOL", "I-GEOL")],
        constraint_types,
    ],
    "CRF": [
        scenario(loss_of_one, view=number),
        batch_loss([3, 3], "The loss of two sentences with no padding."),
        batch_loss([3, 1], "Sentence 1 has one real token. Its padding must have no effect."),
        batch_loss([2, 3], "Sentence 0 has two real tokens, so the shorter sentence comes first."),
        scenario(ignored_tags, view=number),
        scenario(infinite_padding, view=finite_or_not),
        scenario(loss_without_mask, view=number),
        scenario(layer_gradients, f"{gradient_note} The last token is padding."),
        batch_paths([3, 3], "There is no padding."),
        [batch_paths(lengths, "Padding must have no effect.") for lengths in ([3, 2], [1, 3], [2, 1])],
        scenario(paths_from_a_model, "No mask means no padding, and emissions may require gradients."),
        [
            constrained([0, -INF], [[0, 0], [0, 0]], "No sentence may start with label 1."),
            constrained([0, 0], [[0, 0], [0, -INF]], "Label 1 may not follow itself."),
        ],
        constraints_are_for_one_call,
        scenario(new_layer, view=lambda transitions: "not zero" if transitions.any() else "zero"),
        scenario(large_loss, large_note, in_range),
        layer_keeps_arguments,
        layer_types,
    ],
    "hmm_to_crf": [
        [as_crf([0, 1], "A path over two words has five factors."), as_crf([1, 2, 1], "Word 1 comes twice.")],
        as_crf([2], "A single word is both the first and the last."),
        as_crf([0, 1], "No sentence starts with label 1.", start=(1, 0)),
    ],
    "partition_gradient": [
        [case(*pair, note=gradient_note), case(*close, note=gradient_note)],
        case(*one_token, note=one_token_note),
        gradient_without_autograd,
        gradient_of_parameters,
        [case(*scores, note=large_note, view=lambda result: in_range(result[0])) for scores in (high, low)],
    ],
}
