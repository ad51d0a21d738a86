import crf_oracle
import encoder_oracle
import numpy as np
import torch
from encoder_oracle import Sizes
from ner_oracle import constrained, random_labels, scores
from samples import tagger_with
from synthetic import LABELS as SEVEN
from torch import nn

from seqcheck import exercise, expect, expect_unchanged, fail, inside, plain


def mask_of(lengths):
    return torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]


class Case:
    """A tagger whose encoder looks ids up in a known table, and a padded batch for it. Id 0 is also a real word."""

    def __init__(self, student, rng, lengths, types=2, labels=None):
        self.labels = labels or random_labels(rng, types)
        size = len(self.labels)
        self.table, self.transitions = scores(rng, 12, size, scale=2), scores(rng, size, size, scale=2)
        self.table[0, [label[0] == "I" for label in self.labels]] += 30  # so word 0 asks for an invalid start
        encoder = inside(student, nn.Embedding, 12, size)
        encoder.load_state_dict({"weight": torch.tensor(self.table)})
        self.tagger = tagger_with(student, self.transitions, encoder, self.labels)
        self.lengths, self.mask = lengths, mask_of(lengths)
        self.ids = torch.from_numpy(rng.integers(1, 12, self.mask.shape)) * self.mask
        self.ids[0, 0] = 0
        self.tags = torch.from_numpy(rng.integers(0, size, self.mask.shape)) * self.mask
        self.emissions = [self.table[ids[:n]] for ids, n in zip(self.ids.numpy(), lengths)]
        self.paths = [tags[:n] for tags, n in zip(self.tags.tolist(), lengths)]

    def check_loss(self):
        loss = self.tagger(self.ids.clone(), self.tags.clone(), self.mask.clone())
        expect_loss(loss, self.emissions, self.transitions, self.paths)
        return loss

    def check_paths(self, *args, **kwargs):
        found = self.tagger.decode(self.ids.clone(), self.mask.clone(), *args, **kwargs)
        expect_best(found, self.emissions, self.transitions, self.labels, all([*args, *kwargs.values()]))


def expect_loss(loss, emissions, transitions, paths):
    each = [crf_oracle.loss(rows, transitions, path) for rows, path in zip(emissions, paths)]
    note = f"The sentences' own losses, without padding, are {np.round(each, 4).tolist()}."
    expect(loss, float(np.mean(each)), note, atol=max(crf_oracle.tolerance(rows, transitions) for rows in emissions))


def expect_best(found, emissions, transitions, labels, valid_only):
    found = plain(found)
    expect([len(path) for path in found], [len(rows) for rows in emissions], "The number of labels in each path.")
    for rows, path in zip(emissions, found):
        model = constrained(rows, transitions, labels) if valid_only else (rows, transitions)
        if not all(type(tag) is int and 0 <= tag < len(labels) for tag in path):
            fail("A path should hold label ids.", actual=path)
        score, best = crf_oracle.path_score(*model, path), crf_oracle.best_score(*model)
        if score < best - crf_oracle.tolerance(*model):
            yours = "is not valid BIO" if score == -np.inf else f"scores {score:g}"
            names = [[labels[tag] for tag in tags] for tags in (crf_oracle.best_path(*model), path)]
            fail(f"Your path {yours}. The best {'valid ' * valid_only}one scores {best:g}.", *names)


@exercise("CRFTagger", at_most=0.2)
def test_raw_scores(student, rng):
    """The CRF works on the encoder's own scores"""
    case = Case(student, rng, [1])
    case.tags[0, 0] = case.paths[0][0] = case.labels.index("O")  # far below the scores of the I- labels
    loss = plain(case.tagger(case.ids, case.tags, case.mask))
    # One word leaves nothing to pad or to average. Those, and the sign, are for other tests to judge.
    expect_loss(np.abs(loss).sum(), case.emissions, case.transitions, case.paths)


@exercise("CRFTagger", weight=3)
def test_loss(student, rng):
    """The loss of padded batches, whatever their tags"""
    for lengths, types in (([3, 6, 1, 4], 2), ([2], 1), ([1, 1], 3)):
        case = Case(student, rng, lengths, types)
        case.tags[0, 0] = case.paths[0][0] = 0  # an I- label, which constraints would forbid
        case.check_loss()


@exercise("CRFTagger", weight=2, at_most=0.6)
def test_gradients(student, rng):
    """Gradients reach the encoder and the transitions"""
    case = Case(student, rng, [4, 2, 5])
    case.check_loss().backward()
    table, transitions = np.zeros(case.table.shape), np.zeros(case.transitions.shape)
    for ids, rows, path in zip(case.ids.numpy(), case.emissions, case.paths):
        wanted, seen = (
            crf_oracle.expected_counts(rows, case.transitions),
            crf_oracle.path_counts(path, len(case.labels)),
        )
        np.add.at(table, ids[: len(path)], wanted[0] - seen[0])
        transitions += wanted[1] - seen[1]
    expect(case.tagger.encoder.weight.grad, table / 3, "The encoder's gradient.", atol=1e-3)
    expect(case.tagger.crf.transitions.grad, transitions / 3, "The gradient of the transitions.", atol=1e-3)


@exercise("CRFTagger", weight=3, at_most=0.45)
def test_constrained(student, rng):
    """The best valid sequences, by default and on request"""
    case = Case(student, rng, [4, 7, 1, 5, 6, 3, 7, 6], labels=SEVEN)
    case.check_paths()
    case.check_paths(constrained=True)


@exercise("CRFTagger", weight=2, at_most=0.7)
def test_unconstrained(student, rng):
    """The best of all sequences, also after a constrained call"""
    case = Case(student, rng, [3, 7, 1, 5, 6, 7, 7, 4], labels=SEVEN)
    case.check_paths(constrained=False)
    case.tagger.decode(case.ids, case.mask)
    case.check_paths(False)


@exercise("CRFTagger", weight=2)
def test_any_labels(student, rng):
    """Other types, in any order, with word vectors as inputs and scores of up to 1,000"""
    for types, scale in ((1, 2), (4, 2), (2, 125)):
        labels, lengths = random_labels(rng, types), [5, 2, 6]
        transitions, mask = scores(rng, len(labels), len(labels), scale=2), mask_of(lengths)
        batch = scores(rng, 3, 6, len(labels), scale=scale).clip(-4 * scale, 4 * scale) * mask.numpy()[..., None]
        batch[:, 0, 0] = 8 * scale
        found = tagger_with(student, transitions, labels=labels).decode(torch.tensor(batch), mask)
        expect_best(found, [rows[:n] for rows, n in zip(batch, lengths)], transitions, labels, True)


@exercise("CRFTagger", at_most=0.75)
def test_long(student, rng):
    """A sentence of 300 words"""
    case = Case(student, rng, [300, 2], types=1)
    case.check_loss()
    case.check_paths()


@exercise("CRFTagger", at_most=0.8)
def test_parts(student, rng):
    """It keeps its parts and follows their weights, and changes neither its arguments nor its mode"""
    case = Case(student, rng, [3, 2])
    tagger = case.tagger
    expect(tagger.labels, case.labels)
    expect(sum(value.numel() for value in tagger.parameters()), case.table.size + case.transitions.size)
    for mode in (True, False):
        tagger.train(mode)
        expect_unchanged(tagger.decode, case.ids, case.mask)
        expect_unchanged(tagger, case.ids, case.tags, case.mask)
        expect([tagger.training, tagger.encoder.training], [mode, mode], "The mode after the two methods.")
    expect(tagger.crf.transitions, case.transitions, "The transitions after decoding.")
    case.transitions = -5 * case.transitions
    tagger.crf.load_state_dict({"transitions": torch.tensor(case.transitions)}, strict=False)
    case.check_loss()
    case.check_paths()


def check_counts(tagger, sizes):
    found = {}
    for name, value in tagger.named_parameters():
        part = name.removeprefix("encoder.").split(".")[0]
        found[part] = found.get(part, 0) + value.numel()
    expected = dict.fromkeys(["embed", "pos", "encoder", "head"], 0) | {"crf": sizes.num_labels**2}
    for name, shape in encoder_oracle.shapes(sizes).items():
        expected[name.split(".")[0]] += int(np.prod(shape))
    if sum(found.values()) != sum(expected.values()):  # only the total: a part may go by a second name
        fail("The number of parameters in each part.", expected, found)
    return sum(found.values())


def check_built(tagger, rng, labels, sizes):
    """With known weights in it, the tagger must give the oracle's loss, which also shows its number of heads."""
    check_counts(tagger, sizes)
    expect(tagger.labels, labels)
    weights, transitions = encoder_oracle.random_weights(rng, sizes), scores(rng, len(labels), len(labels))
    encoder_oracle.load_weights(tagger, weights, sizes, "encoder.")
    tagger.crf.load_state_dict({"transitions": torch.tensor(transitions)}, strict=False)
    ids, tags = (torch.from_numpy(rng.integers(1, top, (1, 6))) for top in (sizes.vocab, len(labels)))
    emissions = encoder_oracle.emissions(weights, ids, sizes)
    expect(tagger.encoder(ids), emissions, "The encoder's scores with known weights. Check `heads`.", atol=1e-3)
    expect(tagger(ids, tags, ids > 0), crf_oracle.loss(emissions[0], transitions, tags[0].tolist()), atol=1e-2)


@exercise("build_tagger")
def test_default_sizes(student, rng):
    """The default model has 82,040 parameters, and gives the right loss with known weights"""
    tagger = student.build_tagger(list(SEVEN))
    expect(check_counts(tagger, Sizes()), 82_040)
    check_built(tagger, rng, SEVEN, Sizes())


@exercise("build_tagger", weight=2, at_most=0.5)
def test_other_sizes(student, rng):
    """Other sizes and labels"""
    for types, heads, layers in ((1, 2, 1), (4, 1, 3)):
        labels = random_labels(rng, types)
        sizes = Sizes(int(rng.integers(20, 60)), 8 * int(rng.integers(1, 3)), heads, layers, len(labels))
        check_built(student.build_tagger(list(labels), *sizes[:4]), rng, labels, sizes)


@exercise("build_tagger")
def test_fresh(student, rng):
    """Each call gives a CRFTagger of its own"""
    sizes = Sizes(int(rng.integers(20, 60)), 8, 2, 1, 7)
    first, second = (student.build_tagger(list(SEVEN), *sizes[:4]) for _ in range(2))
    expect(isinstance(first, student.CRFTagger), True, "It should be a CRFTagger.")
    before = {name: value.detach().clone() for name, value in encoder_oracle.parameters(second).items()}
    check_built(first, rng, SEVEN, sizes)
    after = encoder_oracle.parameters(second)
    expect(all(torch.equal(after[name], before[name]) for name in before), True, "Two taggers share weights.")
