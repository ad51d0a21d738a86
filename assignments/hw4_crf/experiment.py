"""Watch your CRF layer learn which labels may follow which.

The emissions are fixed: they come from counting each word's labels. Only the layer's transitions are trained, so
whatever changes in the output is their doing.
"""

import argparse
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import reporting
import torch
from synthetic import LABELS, Sentence, ner_sentences
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

COUNTED, TESTED = 2000, 300  # Sentences.
BATCH, RATE = 16, 0.1
REPORTS = [0, 5, 10, 20, 40, 80, 160]  # After this many steps.
SMOOTHING = 0.01


class WordScores:
    """The log of each label's share of a word's tokens. A word that opens a sentence is counted apart."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self.counts: Counter[tuple[str, bool, str]] = Counter()
        for sentence in sentences:
            for t, (word, label) in enumerate(sentence):
                self.counts[word, t == 0, label] += 1
                self.counts["capital" if word[0].isupper() else "small", t == 0, label] += 1

    def __call__(self, sentence: Sentence) -> Tensor:
        counts = torch.tensor([self._row(word, t == 0) for t, (word, _) in enumerate(sentence)]) + SMOOTHING
        return (counts / counts.sum(dim=1, keepdim=True)).log()

    def _row(self, word: str, first: bool) -> list[int]:
        """An unseen word counts as any word of its case."""
        row = [self.counts[word, first, label] for label in LABELS]
        return row if any(row) else self._row("capital" if word[0].isupper() else "small", first)


@dataclass
class Report:
    loss: float
    invalid: float  # The percentage of sentences that break the BIO rule.
    f1: float
    predicted: list[list[str]]


class Batch:
    def __init__(self, sentences: list[Sentence], scores: WordScores) -> None:
        self.gold = [[label for _, label in sentence] for sentence in sentences]
        self.emissions = pad_sequence(list(map(scores, sentences)), batch_first=True)
        ids = [torch.tensor(list(map(LABELS.index, labels))) for labels in self.gold]
        self.tags = pad_sequence(ids, batch_first=True, padding_value=-100)
        self.mask = self.tags != -100

    def loss(self, crf: Any) -> Tensor:
        return crf(self.emissions, self.tags, self.mask)

    @torch.no_grad()
    def report(self, crf: Any, constraints: tuple[Tensor, Tensor] | None = None) -> Report:
        predicted = [[LABELS[j] for j in path] for path in crf.decode(self.emissions, self.mask, constraints)]
        invalid = 100 * reporting.invalid_sequences(predicted) / len(predicted)
        return Report(float(self.loss(crf)), invalid, 100 * reporting.entity_f1(self.gold, predicted), predicted)


def learn(seed: int, test: list[Sentence]) -> tuple[dict[str, Report], Tensor]:
    """Reports on the test sentences as training goes on, and the transitions at its end."""
    from crf import CRF, bio_constraints

    sentences = ner_sentences(COUNTED + BATCH * REPORTS[-1], seed)
    scores = WordScores(sentences[:COUNTED])  # The layer trains on other sentences, where these scores can be wrong.
    crf, held_out, constraints = CRF(len(LABELS)), Batch(test, scores), bio_constraints(LABELS)
    optimiser = torch.optim.Adam(crf.parameters(), lr=RATE)
    reports = {"0 steps": held_out.report(crf)}
    for step in reporting.progress(range(1, REPORTS[-1] + 1), f"Seed {seed}"):
        optimiser.zero_grad()
        Batch(sentences[COUNTED + BATCH * (step - 1) :][:BATCH], scores).loss(crf).backward()
        optimiser.step()
        if step in REPORTS:
            reports[f"{step} steps"] = held_out.report(crf)
    reports[f"{REPORTS[-1]} steps, with constraints"] = held_out.report(crf, constraints)
    return reports, crf.transitions.detach()


def show_repair(test: list[Sentence], before: Report, after: Report) -> None:
    """The shortest sentence that was invalid at first, and is right now."""
    repaired = [
        [(word, old, new) for (word, _), old, new in zip(sentence, was, now)]
        for sentence, was, now in zip(test, before.predicted, after.predicted)
        if now == [label for _, label in sentence] and reporting.invalid_sequences([was])
    ]
    if repaired:
        shortest = min(repaired, key=len)
        reporting.table("A sentence that the transitions repair", ["Word", "Before", "After"], shortest)


def draw(runs: list[dict[str, Report]], transitions: Tensor, folder: Path) -> None:
    from crf import bio_constraints

    curves = {f"seed {n}": (REPORTS, [run[f"{step} steps"].invalid for step in REPORTS]) for n, run in enumerate(runs)}
    reporting.learning_curve(folder / "invalid.png", curves, "training steps", "invalid sentences (%)")
    forbidden = bio_constraints(LABELS)[1].isinf().nonzero().tolist()
    title = "Learned transitions. BIO forbids the framed ones."
    reporting.heat_map(folder / "transitions.png", transitions, LABELS, LABELS, title, "to", "from", forbidden)
    print(f"\nThe plots are in {folder}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="how many runs to make (default: 3)")
    parser.add_argument("--out", type=Path, default=Path("results"), help="the folder for plots (default: results)")
    args = parser.parse_args()
    if args.seeds < 1:
        parser.error("--seeds must be 1 or more")
    torch.set_num_threads(1)  # More threads only slow down a model this small.

    tests = [ner_sentences(TESTED, seed, held_out=True) for seed in range(args.seeds)]
    runs, transitions = zip(*(learn(seed, test) for seed, test in enumerate(tests)))
    figures = ["loss", "invalid", "f1"]
    rows = [[name, *(reporting.spread([getattr(run[name], f) for run in runs]) for f in figures)] for name in runs[0]]
    title = f"{TESTED} held-out synthetic sentences, {reporting.over_seeds(args.seeds)}"
    reporting.table(title, ["After", "Loss", "Invalid sentences (%)", "Strict entity F1"], rows)
    show_repair(tests[0], runs[0]["0 steps"], runs[0][f"{REPORTS[-1]} steps"])
    draw(list(runs), transitions[0], args.out)


if __name__ == "__main__":
    reporting.run(main)
