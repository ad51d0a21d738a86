"""Given, for the experiment: turns sentences into examples, and trains a tagger on them with your code."""

import copy
import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

import torch
from analysis import compare_decoders
from batches import make_batch
from synthetic import Sentence
from tagger import CRFTagger, build_tagger
from tagging import masked_loss
from torch import Tensor, nn
from torch.optim.optimizer import register_optimizer_step_pre_hook
from tqdm import tqdm
from training import train

BATCH_SIZE = 32
TRANSITION_LR = 0.05
WARM_UP = 0.1  # the share of the steps of fine-tuning over which the rate rises
WORD_DROPOUT = 0.1
Reader = Callable[[list[str]], Tensor]  # from the words of a sentence to a tagger's inputs


class Encoder(Protocol):
    """What the experiment needs to know about a kind of encoder."""

    name: str
    lr: float
    fine_tuned: bool  # whether training changes pretrained weights

    def start(self, labels: list[str], sentences: list[Sentence]) -> tuple[CRFTagger, Reader]:
        """Return an untrained tagger for these training sentences, and the means to make its inputs."""


class Vocabulary:
    """Numbers words. Id 0 is padding, and the words that it lacks share two ids: one without a capital, one with."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.ids = {word: n for n, word in enumerate(words, start=3)}
        self.if_unknown = torch.tensor([0, 1, 2, *map(self.unknown, words)])  # for each id, what hides its word

    @staticmethod
    def unknown(word: str) -> int:
        return 2 if word[0].isupper() else 1

    def __len__(self) -> int:
        return len(self.if_unknown)

    def __call__(self, words: list[str]) -> Tensor:
        return torch.tensor([self.ids.get(word) or self.unknown(word) for word in words])

    def hide_some(self, ids: Tensor) -> Tensor:
        """Make some words of a training batch unknown, so that the tagger learns what to do with new ones."""
        return torch.where(torch.rand(ids.shape) < WORD_DROPOUT, self.if_unknown[ids], ids)


class Tiny:
    """Your TinyBertNER, trained from nothing."""

    name = "TinyBertNER"
    lr = 5e-3
    fine_tuned = False

    def start(self, labels: list[str], sentences: list[Sentence]) -> tuple[CRFTagger, Reader]:
        counts = Counter(word for sentence in sentences for word, _ in sentence)
        vocabulary = Vocabulary([word for word in counts if counts[word] > 1])
        return build_tagger(labels, vocab=len(vocabulary)), vocabulary


class Objective(nn.Module):
    """The loss that `train` lowers. Without the CRF each word's label counts on its own, and transitions stay at 0."""

    def __init__(self, tagger: CRFTagger, read: Reader, crf: bool) -> None:
        super().__init__()
        self.tagger, self.read, self.crf = tagger, read, crf

    def forward(self, inputs: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        if isinstance(self.read, Vocabulary):
            inputs = self.read.hide_some(inputs)
        if self.crf:
            return self.tagger(inputs, tags, mask)
        return masked_loss(self.tagger.encoder(inputs), tags.masked_fill(~mask, -100))


@contextmanager
def scheduled(transitions: Tensor, lr: float, steps: int, fine_tuning: bool = False) -> Iterator[None]:
    """Steer the optimiser inside your `train`: its rate falls to 0 over `steps`, and transitions get a higher one.

    An emission sums many weights and a transition is just one, so at the same rate transitions would lag behind.
    Fine-tuning also starts slowly and clips its gradients, or an untrained head would damage the pretrained weights.
    Only the optimiser is touched, so the model can be saved and loaded like any other.
    """
    done = 0

    def before_step(optimiser: torch.optim.Optimizer, *_: object) -> None:
        nonlocal done
        if done == 0:
            for group in optimiser.param_groups:
                group["params"] = [weights for weights in group["params"] if weights is not transitions]
                if fine_tuning:
                    group["fused"] = True  # the same step, but faster on millions of weights
            optimiser.add_param_group({"params": [transitions]})
        share = 1 - done / steps
        if fine_tuning:
            share *= min(1, (done + 1) / (WARM_UP * steps))
            nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], max_norm=1)
        for group in optimiser.param_groups:
            group["lr"] = share * (TRANSITION_LR if group is optimiser.param_groups[-1] else lr)
        bar.update()
        done += 1

    with register_optimizer_step_pre_hook(before_step), tqdm(total=steps, desc="Training", leave=False) as bar:
        yield


@dataclass
class Fitted:
    tagger: CRFTagger
    read: Reader
    dev_f1: list[float]  # after each epoch

    def examples(self, sentences: list[Sentence]) -> list[tuple[Tensor, Tensor]]:
        ids = {label: n for n, label in enumerate(self.tagger.labels)}
        return [(self.read([word for word, _ in s]), torch.tensor([ids[tag] for _, tag in s])) for s in sentences]

    @torch.no_grad()
    def scores(self, sentences: list[Sentence]) -> dict[str, dict[str, float]]:
        """Your `compare_decoders`. The encoder is the costly part, so it runs once, and not for each decoder."""
        self.tagger.eval()
        examples, emitted = self.examples(sorted(sentences, key=len)), []
        for start in range(0, len(examples), BATCH_SIZE):
            batch = examples[start : start + BATCH_SIZE]
            emissions = self.tagger.encoder(make_batch(batch)[0])  # (B, T, L)
            emitted += [(row[: len(tags)], tags) for row, (_, tags) in zip(emissions, batch)]
        decoder = CRFTagger(nn.Identity(), self.tagger.labels)
        decoder.crf = self.tagger.crf
        return compare_decoders(decoder, emitted)


@dataclass
class Trainer:
    encoder: Encoder
    labels: list[str]
    epochs: int
    seed: int

    def fit(self, sentences: list[Sentence], dev: list[Sentence] | None = None, crf: bool = True) -> Fitted:
        """Train a new tagger. With `dev`, keep the weights of the epoch that did best on it, under the constraints."""
        torch.manual_seed(self.seed)
        tagger, read = self.encoder.start(self.labels, sentences)
        fitted = Fitted(tagger, read, [])
        best: dict[str, Tensor] = {}

        def after_epoch() -> None:
            if dev:
                f1 = fitted.scores(dev)["constrained"]["f1"]
                if f1 > max(fitted.dev_f1, default=-1):
                    best.update(copy.deepcopy(tagger.state_dict()))
                fitted.dev_f1.append(f1)

        objective = Objective(tagger, read, crf)
        # A few sentences get smaller batches, and so still enough steps.
        batch_size = min(BATCH_SIZE, math.ceil(len(sentences) / 10))
        steps = self.epochs * math.ceil(len(sentences) / batch_size)
        with scheduled(tagger.crf.transitions, self.encoder.lr, steps, self.encoder.fine_tuned):
            train(
                objective, fitted.examples(sentences), self.epochs, batch_size, self.encoder.lr, self.seed, after_epoch
            )
        if best:
            tagger.load_state_dict(best)
        tagger.eval()
        return fitted
