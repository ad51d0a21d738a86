"""Given, for the experiment: parts of speech with your CRF, on features of spelling and context and no encoder."""

import math
import re
from collections import Counter
from functools import cache

import torch
from batches import make_batch
from corpora import Corpus
from crf import CRF
from fitting import BATCH_SIZE, scheduled
from reporting import over_seeds, spread, table
from synthetic import Sentence
from torch import Tensor, nn
from training import train

LR = 0.03
FEATURE_DROPOUT = 0.2
EDGE = "<edge>"


@cache
def shape(word: str) -> str:
    """The kinds of a word's characters, without repeats: "McCoy-2" has the shape "XxXx-9"."""
    kinds = "".join("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word)
    return re.sub(r"(.)\1+", r"\1", kinds)


def features(words: list[str]) -> list[list[str]]:
    """Name the features of each word. Unlike an HMM's emissions, they may overlap and may look at other words."""
    lower = [EDGE, EDGE, *(word.lower() for word in words), EDGE, EDGE]
    shapes = [EDGE, *map(shape, words), EDGE]
    rows = []
    for t, word in enumerate(words):
        two_before, before, this, after, two_after = lower[t : t + 5]
        shape_before, this_shape, shape_after = shapes[t : t + 3]
        rows.append(
            [
                f"word={word}",
                f"lower={this}",
                *(f"prefix{n}={this[:n]}" for n in (1, 2, 3, 4)),
                *(f"suffix{n}={this[-n:]}" for n in (1, 2, 3, 4, 5)),
                f"shape={this_shape}",
                f"shapes before={shape_before} {this_shape}",
                f"shapes after={this_shape} {shape_after}",
                f"before={before}",
                f"after={after}",
                f"two before={two_before}",
                f"two after={two_after}",
                f"ending before={before[-3:]}",
                f"ending after={after[-3:]}",
                f"pair before={before} {this}",
                f"pair after={this} {after}",
            ]
        )
    return rows


class FeatureCRF(nn.Module):
    """A word's emissions are the sum of one row of weights for each of its features. Feature 0 stands for none."""

    def __init__(self, num_features: int, num_tags: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(num_features + 1, num_tags))
        self.crf = CRF(num_tags)

    def emissions(self, inputs: Tensor) -> Tensor:
        """From feature ids (B, T, F) to scores (B, T, L)."""
        sums = nn.functional.embedding_bag(inputs.flatten(0, 1), self.weights, mode="sum", padding_idx=0)
        return sums.unflatten(0, inputs.shape[:2])

    def forward(self, inputs: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        kept = inputs * (torch.rand(inputs.shape) >= FEATURE_DROPOUT)
        return self.crf(self.emissions(kept) / (1 - FEATURE_DROPOUT), tags, mask)


def accuracies(corpus: Corpus, epochs: int, seed: int) -> dict[str, dict[str, float]]:
    """Train one tagger. Return its accuracy on the dev and test sentences, for all, known and unseen words."""
    torch.manual_seed(seed)
    tags = sorted({tag for sentence in corpus.train + corpus.dev + corpus.test for _, tag in sentence})
    counts = Counter(name for s in corpus.train for row in features([word for word, _ in s]) for name in row)
    ids = {name: n for n, name in enumerate((name for name in counts if counts[name] > 1), start=1)}
    known = {word for sentence in corpus.train for word, _ in sentence}
    model = FeatureCRF(len(ids), len(tags))

    def example(sentence: Sentence) -> tuple[Tensor, Tensor]:
        inputs = [[ids.get(name, 0) for name in row] for row in features([word for word, _ in sentence])]
        return torch.tensor(inputs), torch.tensor([tags.index(tag) for _, tag in sentence])

    @torch.no_grad()
    def score(sentences: list[Sentence]) -> dict[str, float]:
        right, total = Counter[str](), Counter[str]()
        for start in range(0, len(sentences), BATCH_SIZE):
            batch = sentences[start : start + BATCH_SIZE]
            inputs, _, mask = make_batch([example(sentence) for sentence in batch])
            for sentence, path in zip(batch, model.crf.decode(model.emissions(inputs), mask)):
                for (word, gold), predicted in zip(sentence, path, strict=True):
                    for group in ("all", "known" if word in known else "unseen"):
                        right[group] += tags[predicted] == gold
                        total[group] += 1
        return {group: 100 * right[group] / total[group] for group in total}

    examples = [example(sentence) for sentence in corpus.train]
    with scheduled(model.crf.transitions, LR, epochs * math.ceil(len(examples) / BATCH_SIZE)):
        train(model, examples, epochs, BATCH_SIZE, LR, seed)
    return {"dev": score(corpus.dev), "test": score(corpus.test)}


def study(data: list[Corpus], epochs: int) -> None:
    """Train once on each corpus, with its place in the list as the seed."""
    runs = [accuracies(corpus, epochs, seed) for seed, corpus in enumerate(data)]
    rows = []
    for split in ("dev", "test"):
        columns = ([run[split][group] for run in runs if group in run[split]] for group in ("all", "known", "unseen"))
        rows.append([split, *(spread(values) if values else "none" for values in columns)])
    title = f"Your CRF on features, {data[0].name}: accuracy in percent, {over_seeds(len(runs))}"
    table(title, ["Sentences", "All words", "Known words", "Unseen words"], rows)
