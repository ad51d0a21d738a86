"""Given, for the experiment: turns sentences into examples, and trains a tagger on them with your code."""

import copy
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import torch
from analysis import compare_decoders
from synthetic import Sentence
from tagger import CRFTagger, build_tagger
from tagging import masked_loss
from torch import Tensor, nn
from torch.nn.utils import parametrize
from tqdm import tqdm
from training import train

BATCH_SIZE = 32
TRANSITION_LR = 0.05
Reader = Callable[[list[str]], Tensor]  # from the words of a sentence to a tagger's inputs


class Encoder(Protocol):
    """What the experiment needs to know about a kind of encoder."""

    name: str
    lr: float

    def start(self, labels: list[str], sentences: list[Sentence]) -> tuple[CRFTagger, Reader]:
        """Return an untrained tagger for these training sentences, and the means to make its inputs."""


class Tiny:
    """Your TinyBertNER, trained from nothing."""

    name = "TinyBertNER"
    lr = 5e-3

    def start(self, labels: list[str], sentences: list[Sentence]) -> tuple[CRFTagger, Reader]:
        # Id 0 is padding. Rare words share ids 1 and 2 with unseen ones, so that training learns what to do with those.
        counts = Counter(word for sentence in sentences for word, _ in sentence)
        ids = {word: n for n, word in enumerate((word for word in counts if counts[word] > 1), start=3)}

        def read(words: list[str]) -> Tensor:
            return torch.tensor([ids.get(word, 1 if word.islower() else 2) for word in words])

        return build_tagger(labels, vocab=len(ids) + 3), read


class WithoutCRF(CRFTagger):
    """A tagger that learns each word's label on its own. Its transitions stay at 0."""

    def forward(self, inputs: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        return masked_loss(self.encoder(inputs), tags.masked_fill(~mask, -100))


class Scaled(nn.Module):
    """Makes a parameter move `factor` times as far in each of Adam's steps."""

    def __init__(self, factor: float) -> None:
        super().__init__()
        self.factor = factor

    def forward(self, values: Tensor) -> Tensor:
        return self.factor * values


@dataclass
class Fitted:
    tagger: CRFTagger
    read: Reader
    dev_f1: list[float]  # after each epoch

    def examples(self, sentences: list[Sentence]) -> list[tuple[Tensor, Tensor]]:
        ids = {label: n for n, label in enumerate(self.tagger.labels)}
        return [(self.read([word for word, _ in s]), torch.tensor([ids[tag] for _, tag in s])) for s in sentences]

    def scores(self, sentences: list[Sentence]) -> dict[str, dict[str, float]]:
        return compare_decoders(self.tagger, self.examples(sorted(sentences, key=len)))


@dataclass
class Trainer:
    encoder: Encoder
    labels: list[str]
    epochs: int
    seed: int

    def fit(self, sentences: list[Sentence], dev: list[Sentence] | None = None, crf: bool = True) -> Fitted:
        """Train a new tagger. With `dev`, keep the weights of the epoch that did best on it."""
        torch.manual_seed(self.seed)
        tagger, read = self.encoder.start(self.labels, sentences)
        # An emission sums many weights and a transition is just one, so at the same rate transitions would lag behind.
        parametrize.register_parametrization(tagger.crf, "transitions", Scaled(TRANSITION_LR / self.encoder.lr))
        fitted = Fitted(tagger if crf else WithoutCRF(tagger.encoder, self.labels), read, [])
        best: dict[str, Tensor] = {}

        def after_epoch() -> None:
            if dev:
                f1 = fitted.scores(dev)["constrained" if crf else "greedy"]["f1"]
                if f1 > max(fitted.dev_f1, default=-1):
                    best.update(copy.deepcopy(fitted.tagger.state_dict()))
                fitted.dev_f1.append(f1)
            bar.update()

        # A few sentences get smaller batches, and so still enough steps.
        batch_size = min(BATCH_SIZE, math.ceil(len(sentences) / 10))
        examples = fitted.examples(sentences)
        with tqdm(total=self.epochs, desc=f"Training on {len(sentences)} sentences", leave=False) as bar:
            train(fitted.tagger, examples, self.epochs, batch_size, self.encoder.lr, self.seed, after_epoch)
        fitted.tagger.load_state_dict(best, strict=False)
        return fitted
