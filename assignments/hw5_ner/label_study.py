"""Given, for the experiment: two ways to get by with few labelled sentences."""

import random
import statistics
from collections import defaultdict
from pathlib import Path

import torch
from active import choose_sentences, least_confidence, token_entropy
from bio import bio_decode, bio_encode
from corpora import Corpus
from fitting import Fitted, Trainer
from metrics import span_f1
from reporting import gains, learning_curve, over_seeds, spread, table
from synthetic import Sentence
from weak import cue_spans, dictionary_spans, vote

POOL = 1000  # the training sentences that this study uses
KNOWN = 40  # how many of them start with labels
ROUNDS = 4
WORDS_PER_ROUND = 400
CUES = {
    **dict.fromkeys(["in", "to", "from", "near"], "LOC"),
    **dict.fromkeys(["at", "bought", "joined"], "ORG"),
    **dict.fromkeys(["met", "hired", "sent", "mr", "mrs", "dr", "president"], "PER"),
}


def study(runs: list[tuple[Trainer, Corpus]], out: Path) -> None:
    """Run both halves. Every figure is a mean over the runs, with its range."""
    results: dict[str, defaultdict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for trainer, corpus in runs:
        if len(corpus.train) < 2 * KNOWN:
            raise SystemExit(f"This study needs {2 * KNOWN} training sentences, and there are {len(corpus.train)}.")
        pool = random.Random(trainer.seed).sample(corpus.train, min(POOL, len(corpus.train)))
        quality, taught = weak_supervision(trainer, pool, corpus)
        curves = {name: active_learning(trainer, pool, corpus.test, name) for name in ("random", *UNCERTAINTIES)}
        for part, found in (("quality", quality), ("taught", taught), ("curves", curves)):
            for name, row in found.items():
                results[part][name].append(row)

    def columns(part: str, name: str) -> list[list[float]]:
        """For each figure of a row, its percentage in every run."""
        return [[100 * figure for figure in figures] for figures in zip(*results[part][name])]

    budgets = [WORDS_PER_ROUND * n for n in range(ROUNDS + 1)]
    for part, title, header in (
        ("quality", "Weak labels against the pool's gold labels", ["Source", "Precision", "Recall", "Strict F1"]),
        ("taught", "Taggers on the test sentences", ["Trained on", "Strict entity F1"]),
    ):
        rows = [[name, *map(spread, columns(part, name))] for name in results[part]]
        table(f"{title}, in percent, {over_seeds(len(runs))}", header, rows)
    by_choice = {name: columns("curves", name) for name in results["curves"]}
    rows = [[str(budget), *map(spread, cells)] for budget, *cells in zip(budgets, *by_choice.values())]
    title = f"Strict entity F1 on the test sentences, starting from {KNOWN} gold sentences, {over_seeds(len(runs))}"
    table(title, ["Words bought", *by_choice], rows)

    few, weak, _ = (columns("taught", name)[0] for name in results["taught"])
    changes = {f"weak labels on top of {KNOWN} gold": (few, weak)}
    for name in UNCERTAINTIES:
        changes[f"{name} over random, at {budgets[-1]} words"] = by_choice["random"][-1], by_choice[name][-1]
    gains("strict entity F1", changes)
    lines = {name: (budgets, list(map(statistics.fmean, curve))) for name, curve in by_choice.items()}
    learning_curve(out / "active_learning.png", lines, "Labelled words bought", "Mean strict entity F1 on test (%)")


def f1_of(fitted: Fitted, test: list[Sentence]) -> float:
    return fitted.scores(test)["constrained"]["f1"]


def names_in(sentences: list[Sentence]) -> dict[str, str]:
    spans = ((s, span) for s in sentences for span in bio_decode([tag for _, tag in s]))
    return {" ".join(word for word, _ in s[start:end]): kind for s, (kind, start, end) in spans}


def whole_names(words: list[str], dictionary: dict[str, str]) -> list[tuple[str, int, int]]:
    """A dictionary's matches, less those with a capitalised neighbour, which are often parts of longer names."""
    capital = [False, *(word[0].isupper() for word in words), False]
    found = dictionary_spans(words, dictionary)
    return [(kind, start, end) for kind, start, end in found if not capital[start] and not capital[end + 1]]


def weak_supervision(
    trainer: Trainer, pool: list[Sentence], corpus: Corpus
) -> tuple[dict[str, list[float]], dict[str, list[float]]]:
    """Label the pool with the cues and two dictionaries. The dev names stand for lists found elsewhere."""
    known, rest = pool[:KNOWN], pool[KNOWN:]
    texts, gold = ([[token[side] for token in sentence] for sentence in rest] for side in (0, 1))
    first, second = names_in(corpus.dev[::2]), names_in(corpus.dev[1::2])
    cues = {word: kind for word, kind in CUES.items() if f"B-{kind}" in trainer.labels}
    spans = {
        "dictionary 1": [whole_names(words, first) for words in texts],
        "dictionary 2": [whole_names(words, second) for words in texts],
        "cues": [cue_spans(words, cues) for words in texts],
    }
    proposals = [list(found) for found in zip(*spans.values())]
    spans |= {f"vote, at least {least}": [vote(found, least) for found in proposals] for least in (1, 2)}
    labels = {name: [bio_encode(s, len(words)) for s, words in zip(found, texts)] for name, found in spans.items()}

    weak = [list(zip(words, tags)) for words, tags in zip(texts, labels["vote, at least 1"])]
    data = {f"{KNOWN} gold": known, f"{KNOWN} gold and {len(weak)} weak": known + weak, f"{len(pool)} gold": pool}
    quality = {name: list(span_f1(gold, pred)) for name, pred in labels.items()}
    return quality, {name: [f1_of(trainer.fit(sentences), corpus.test)] for name, sentences in data.items()}


UNCERTAINTIES = {"least confidence": least_confidence, "token entropy": token_entropy}


def active_learning(trainer: Trainer, pool: list[Sentence], test: list[Sentence], choice: str) -> list[float]:
    """Buy gold labels in rounds, training anew after each. Returns strict F1 at the start and after each."""
    labelled, lengths, dice = list(range(KNOWN)), [len(sentence) for sentence in pool], random.Random(trainer.seed)
    fitted = trainer.fit(pool[:KNOWN])
    curve = [f1_of(fitted, test)]
    for _ in range(ROUNDS):
        if choice in UNCERTAINTIES:
            with torch.no_grad():
                emissions = [fitted.tagger.encoder(inputs[None])[0] for inputs, _ in fitted.examples(pool)]
                uncertainty = [
                    UNCERTAINTIES[choice](rows, fitted.tagger.crf.transitions.detach()) for rows in emissions
                ]
        else:
            uncertainty = [dice.random() for _ in pool]
        labelled = [*labelled, *choose_sentences(uncertainty, lengths, labelled, WORDS_PER_ROUND)]
        fitted = trainer.fit([pool[index] for index in labelled])
        curve.append(f1_of(fitted, test))
    return curve
