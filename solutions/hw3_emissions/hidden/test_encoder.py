"""Known weights go into the student's model, whose scores must then be those of `encoder_oracle`."""

import math
from collections import Counter

import torch
from encoder_oracle import Sizes, emissions, load_weights, locate, parameters, random_weights, shapes
from fixed_weights import PARTS, fill

from seqcheck import exercise, expect, expect_unchanged, fail, inside

LESSON = Sizes()
LESSON_IDS = [[5, 12, 8, 23, 45, 7, 61, 19]]
OTHERS = [Sizes(23, 12, 3, 1, 5), Sizes(300, 10, 1, 3, 2), Sizes(9, 32, 8, 2, 11)]
EVALUATION = [(False, True), (False, False)]  # training mode, gradients on
ALL_MODES = [*EVALUATION, (True, True), (True, False)]
TOLERANCE = 1e-4  # float32 stays within 1e-5 of the oracle


def known_head(student, rng, hidden, labels):
    head = student.EmissionHead(hidden, labels)
    weight, bias = (torch.tensor(rng.normal(size=shape)).float() for shape in [(labels, hidden), labels])
    head.linear.load_state_dict({"weight": weight, "bias": bias})
    return head, weight, bias


def check_head(head, weight, bias, states):
    expected = torch.einsum("bth,lh->btl", states.double(), weight.double()) + bias
    note = f"Each token should get a raw score for each label, in the shape {tuple(expected.shape)}."
    expect(expect_unchanged(head, states), expected, note, atol=TOLERANCE)


def check_head_size(head, hidden, labels):
    found = {name: tuple(value.shape) for name, value in head.named_parameters()}
    count = sum(map(math.prod, found.values()))
    expect(count, (hidden + 1) * labels, f"This is the number of parameters. Yours are {found}.")


@exercise("EmissionHead", weight=2)
def test_head_lesson(student, rng):
    """455 parameters, which map (1, 8, 64) to the right (1, 8, 7) scores"""
    head, weight, bias = known_head(student, rng, 64, 7)
    check_head_size(head, 64, 7)
    head.eval()
    check_head(head, weight, bias, torch.tensor(rng.normal(size=(1, 8, 64))).float())


@exercise("EmissionHead", weight=3)
def test_head_sizes(student, rng):
    """Known weights at other sizes, from one token and one label to 520 tokens"""
    for batch, length, hidden, labels in [
        (2, 5, 3, 9),
        (4, 4, 4, 4),
        (3, 1, 6, 2),
        (1, 1, 1, 1),
        (130, 1, 2, 2),
        (1, 520, 2, 2),
    ]:
        head, weight, bias = known_head(student, rng, hidden, labels)
        head.eval()
        check_head(head, weight, bias, torch.tensor(rng.normal(size=(batch, length, hidden))).float())


@exercise("EmissionHead")
def test_head_training(student, rng):
    """Training mode gives the same scores, large ones too"""
    head, weight, bias = known_head(student, rng, 3, 5)
    head.train()
    check_head(head, weight, bias, torch.tensor(rng.uniform(-20, 20, (6, 20, 3))).float())
    check_head(*known_head(student, rng, 1, 5), torch.tensor([[[1000.0], [-1000.0]]]))


@exercise("EmissionHead", weight=2, at_most=0.6)
def test_head_gradients(student, rng):
    """Gradients reach the layer and the hidden states"""
    head, weight, _ = known_head(student, rng, 4, 3)
    head.eval()
    states, slope = (torch.tensor(rng.normal(size=(2, 5, width))).float() for width in (4, 3))
    (head(states.requires_grad_()) * slope).sum().backward()
    expected = slope @ weight, torch.einsum("btl,bth->lh", slope, states), slope.sum((0, 1))
    expect((states.grad, head.linear.weight.grad, head.linear.bias.grad), expected, atol=TOLERANCE)


def draw_ids(rng, sizes, *rows):
    """Token ids for rows such as "xx..", where a dot is padding. The lowest and highest ids are among them."""
    real = torch.tensor([[mark == "x" for mark in row] for row in rows])
    ids = rng.integers(1, sizes.vocab, int(real.sum()))
    ids[rng.permutation(len(ids))[:2]] = [1, sizes.vocab - 1][: len(ids)]
    return torch.zeros(real.shape, dtype=torch.long).masked_scatter(real, torch.tensor(ids))


def known_model(student, rng, sizes):
    model = student.TinyBertNER() if sizes == LESSON else student.TinyBertNER(**sizes._asdict())
    weights = random_weights(rng, sizes)
    load_weights(model, weights, sizes)
    return model, weights


def real_scores(model, ids, sizes):
    scores = model(ids.clone())
    if not isinstance(scores, torch.Tensor):
        fail("The model should return one tensor of scores.")
    expect(scores.shape, (*ids.shape, sizes.num_labels), "This is the shape of the scores.")
    return scores[ids != 0]


def check_scores(model, weights, sizes, ids, modes=EVALUATION):
    expected = emissions(weights, ids, sizes)[ids != 0]
    for training, gradients in modes:
        model.train(training)
        with torch.set_grad_enabled(gradients):
            actual = real_scores(model, ids, sizes)
        note = (
            f"These are the scores of the real tokens, in {'training' if training else 'evaluation'} mode"
            f"{'' if gradients else ' under torch.no_grad()'}. The expected ones come from the attention formulas."
        )
        expect(actual, expected, note, atol=TOLERANCE)


def check_count(model, sizes):
    """Count a parameter once in the total, and under each of its names in the parts."""
    expected, actual = Counter(), Counter()
    for name, shape in shapes(sizes).items():
        expected[name.partition(".")[0]] += math.prod(shape)
    for name, value in parameters(model).items():
        actual[name.partition(".")[0]] += value.numel()
    total = sum(value.numel() for value in model.parameters())
    if total != expected.total() or any(actual[part] != expected[part] for part in PARTS):
        lines = [f"{'part':<12}{'expected':>10}{'yours':>10}"]
        lines += [f"{part:<12}{expected[part]:>10,}{actual[part]:>10,}" for part in expected | actual]
        lines += [f"{'total':<12}{expected.total():>10,}{total:>10,}"]
        lines += ["The total counts shared parameters once."] * (total != actual.total())
        fail("The number of parameters is wrong.\n" + "\n".join(lines), expected.total(), total)
    return total


def check_parts(student, model):
    expect(model.embed.padding_idx, 0, "This is the padding_idx of `embed`.")
    expect(isinstance(model.head, student.EmissionHead), True, "`head` should be an EmissionHead.")


def check_gradients(model, weights, sizes, ids, slope):
    (real_scores(model, ids, sizes) * slope).sum().backward()
    leaves = {name: value.detach().clone().requires_grad_() for name, value in weights.items()}
    (emissions(leaves, ids, sizes)[ids != 0] * slope).sum().backward()
    stored = parameters(model)
    for name, key in locate(stored, sizes).items():
        actual, expected = stored[key].grad, leaves[name].grad
        if actual is None:
            fail(f"After backward() on the sum of the scores, `{key}` has no gradient.")
        if not (actual.to_dense().reshape(expected.shape) - expected).abs().max() <= 1e-4 + 1e-3 * expected.abs().max():
            fail(f"After backward() on the sum of the scores, `{key}` has the wrong gradient.")


@exercise("TinyBertNER", weight=2, at_most=0.85)
def test_lesson(student, rng):
    """81,991 parameters in four parts, the counts at other sizes, and the shapes from ids to labels"""
    model, weights = known_model(student, rng, LESSON)
    expect(check_count(model, LESSON), 81_991)
    expect(check_count(student.TinyBertNER(200), Sizes(200)), 88_391)
    check_count(student.TinyBertNER(*OTHERS[0]), OTHERS[0])
    check_parts(student, model)
    ids = torch.tensor(LESSON_IDS)
    check_scores(model, weights, LESSON, ids, EVALUATION[:1])
    expect(model.embed(ids).shape, (1, 8, 64))
    expect(expect_unchanged(model, ids).argmax(-1).shape, (1, 8))


@exercise("TinyBertNER", weight=2)
def test_other_sizes(student, rng):
    """Known weights at other sizes, without padding, from 1 to 128 tokens and up to 130 sentences"""
    for sizes in OTHERS:
        model, weights = known_model(student, rng, sizes)
        for rows in (["x"], ["x" * 128], ["x" * 7] * 5, ["x"] * 130):
            check_scores(model, weights, sizes, draw_ids(rng, sizes, *rows), EVALUATION[1:])


@exercise("TinyBertNER", weight=1.5, at_most=0.75)
def test_modes(student, rng):
    """Training mode gives the same scores"""
    model, weights = known_model(student, rng, LESSON)
    check_scores(model, weights, LESSON, draw_ids(rng, LESSON, *["x" * 5] * 3), ALL_MODES)


@exercise("TinyBertNER", weight=1.5, at_most=0.6)
def test_gradients(student, rng):
    """Gradients reach every part"""
    model, weights = student.TinyBertNER(), random_weights(rng, LESSON)
    for name, value in weights.items():  # Keep each ReLU far from its corner, where rounding would flip a gradient.
        if name.endswith("linear1.weight"):
            value *= 0.1
        elif name.endswith("linear1.bias"):
            value.copy_(torch.where(value > 0, 1.0, -1.0))
    load_weights(model, weights, LESSON)
    ids = draw_ids(rng, LESSON, *["x" * 5] * 3)
    model.eval()
    check_gradients(model, weights, LESSON, ids, torch.tensor(rng.normal(size=(15, 7))))


@exercise("TinyBertNER", weight=2)
def test_context(student, rng):
    """A token's scores depend on word order and on both sides, but not on padding or on other sentences"""
    model = student.TinyBertNER()
    inside(student, fill, model)  # This fits a model with a wrong setting too, so that it can earn these points.
    model.eval()
    a, b, c, d = (1 + rng.permutation(99)[:4]).tolist()
    alone = real_scores(model, torch.tensor([[a, b, c]]), LESSON)
    rows = [[d, c, b, a, d, a], [a, b, c, 0, 0, 0], [a, b, d, 0, 0, 0], [d, b, c, 0, 0, 0], [c, b, a, 0, 0, 0]]
    padded, *changed = real_scores(model, torch.tensor(rows), LESSON)[6:].split(3)
    expect(padded, alone, atol=TOLERANCE)
    for scores in changed:
        expect(bool((scores[1] - alone[1]).abs().max() > TOLERANCE), True, "The middle token missed a change.")


@exercise("TinyBertNER", weight=5)
def test_padding_at_the_end(student, rng):
    """Known weights, on batches that are padded at the end"""
    model, weights = known_model(student, rng, LESSON)
    for rows in (
        ["xx....", "xxxxxx", "xxxx.."],
        ["xxxxx.", "x.....", "xxx..."],
        ["x..", "xxx", "xx."],
        ["xxx" + "." * 40],
    ):
        check_scores(model, weights, LESSON, draw_ids(rng, LESSON, *rows))


@exercise("TinyBertNER", weight=2)
def test_padding_anywhere(student, rng):
    """Known weights, with padding at the start and in the middle"""
    model, weights = known_model(student, rng, LESSON)
    for rows in (["..xxx", "x.x.x", "xxxxx"], ["...x...", "xx..xx."]):
        ids = draw_ids(rng, LESSON, *rows)
        check_scores(model, weights, LESSON, ids)
    expect_unchanged(model, ids)


@exercise("TinyBertNER", weight=2, at_most=0.85)
def test_everything_together(student, rng):
    """Padding at other sizes and in every mode, with ordinary weights, tiny embeddings and large scores"""
    for sizes in OTHERS:
        model, weights = known_model(student, rng, sizes)
        check_scores(model, weights, sizes, draw_ids(rng, sizes, "xxx...", "xxxxx."), ALL_MODES)
    for name in ("embed", "pos", "encoder.0.self_attn.in_proj_bias", "encoder.0.self_attn.out_proj.bias"):
        weights[name] *= 0.003  # Now the epsilon of the first layer norm matters.
    weights["head.bias"][:2] = torch.tensor([990, -990])
    load_weights(model, weights, sizes)
    check_scores(model, weights, sizes, draw_ids(rng, sizes, "x.xx.", "xxxxx"), ALL_MODES)
