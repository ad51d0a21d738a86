"""Train your window tagger and your TinyBertNER, and see how often each breaks the BIO rule."""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import corpora
import pieces
import reporting
import torch
from encoder import TinyBertNER
from subwords import align_labels, labels_to_words
from synthetic import Sentence
from tagging import greedy_decode, masked_loss
from torch.nn.utils.rnn import pad_sequence
from window import EDGE, UNKNOWN, LogLinearTagger, count_invalid, spelling_features, window_features

RATE = 0.1  # of the window tagger, for each token
BERT_LESSON = """
TinyBertNER can lose even when your code is right. It is not pretrained, and where the window tagger is told which words
are neighbours, a Transformer must learn even that from its training sentences. More of them narrow the gap: on
synthetic data, compare `--sentences 1000` with `--sentences 8000`."""
SPELLING_LESSON = """
Spelling adds little here, because every unknown word in the synthetic sentences is a name, so `<unk>` already says
what a capital would. Real text has unknown words of all kinds: try `--data btc`."""
Tagger = Callable[[list[str]], list[int]]  # from words to label ids
Examples = list[tuple[list[str], list[int]]]


class Scores(NamedTuple):
    accuracy: float
    f1: float
    invalid: int


def train_window(examples: Examples, num_labels: int, epochs: int, spelling: bool) -> Iterator[Tagger]:
    """Yield the tagger after each epoch. It takes one step for each sentence, at a rate that falls to zero."""
    counts = Counter(word for words, _ in examples for word in words)
    known = [word for word, count in counts.items() if count > 1]  # The rest teach it about unknown words.
    vocabulary = {word: index for index, word in enumerate(dict.fromkeys([EDGE, UNKNOWN, *known]))}
    names = sorted({name for word in counts for name in spelling_features(word)}) if spelling else []
    extra = {name: index for index, name in enumerate(names, 3 * len(vocabulary))}

    @cache
    def spelt(word: str) -> list[int]:
        return sorted(extra[name] for name in spelling_features(word) if name in extra) if spelling else []

    def active(words: list[str]) -> list[list[int]]:
        return [[*window, *spelt(word)] for window, word in zip(window_features(words, vocabulary), words)]

    tagger = LogLinearTagger(3 * len(vocabulary) + len(extra), num_labels)
    batches = [(active(words), labels) for words, labels in examples]
    for epoch in range(epochs):
        random.shuffle(batches)
        for done, (features, labels) in enumerate(batches):
            left = 1 - (epoch + done / len(batches)) / epochs
            tagger.update(features, labels, RATE * left * len(labels))  # so every token weighs the same
        yield lambda words: tagger.predict(active(words))


def train_bert(examples: Examples, num_labels: int, epochs: int) -> Iterator[Tagger]:
    """Yield the tagger after each epoch. It reads word pieces, and is trained on each word's first piece."""
    tokenizer = pieces.Tokenizer(word for words, _ in examples for word in words)
    rows = [
        (torch.tensor(ids), torch.tensor(align_labels(word_ids, labels)))
        for words, labels in examples
        for ids, word_ids in tokenizer.encode(words)
    ]
    rows.sort(key=lambda row: len(row[0]))  # Rows of like length need little padding.
    batches = [rows[start : start + 16] for start in range(0, len(rows), 16)]
    model = TinyBertNER(vocab=len(tokenizer.ids), num_labels=num_labels)
    optimiser = torch.optim.Adam(model.parameters(), lr=5e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, epochs * len(batches))

    @torch.no_grad()
    def tag(words: list[str]) -> list[int]:
        labels = []
        for ids, word_ids in tokenizer.encode(words):
            row = torch.tensor([ids])
            labels += labels_to_words(word_ids, greedy_decode(model(row), row != pieces.PAD)[0])
        return labels

    for _ in range(epochs):
        random.shuffle(batches)
        model.train()
        for batch in batches:
            ids = pad_sequence([ids for ids, _ in batch], batch_first=True, padding_value=pieces.PAD)
            targets = pad_sequence([labels for _, labels in batch], batch_first=True, padding_value=-100)
            optimiser.zero_grad()
            masked_loss(model(ids), targets).backward()
            optimiser.step()
            schedule.step()
        model.eval()
        yield tag


def evaluate(tagger: Tagger, sentences: list[Sentence], names: list[str]) -> tuple[list[list[str]], float]:
    """Return the predicted labels and their strict entity F1, in percent."""
    predicted = [[names[label] for label in tagger([word for word, _ in sentence])] for sentence in sentences]
    return predicted, 100 * reporting.entity_f1([[tag for _, tag in sentence] for sentence in sentences], predicted)


def show_invalid(name: str, sentences: list[Sentence], predicted: list[list[str]]) -> None:
    invalid = [pair for pair in zip(sentences, predicted) if count_invalid([pair[1]])]
    if invalid:
        sentence, labels = min(invalid, key=lambda pair: len(pair[0]))
        rows = [(word, gold, label) for (word, gold), label in zip(sentence, labels)]
        reporting.table(f"The shortest invalid output of: {name}", ["word", "gold", "predicted"], rows)


def plot_confusion(name: str, sentences: list[Sentence], predicted: list[list[str]], out: Path) -> None:
    gold = [tag for sentence in sentences for _, tag in sentence]
    pairs, totals = Counter(zip(gold, (label for labels in predicted for label in labels))), Counter(gold)
    names = in_order({label for pair in pairs for label in pair})
    matrix = [[100 * pairs[row, column] / max(totals[row], 1) for column in names] for row in names]
    path = out / f"confusion_{name.replace(',', '').replace(' ', '_').lower()}.png"
    reporting.heat_map(path, matrix, names, names, f"{name}: % of each gold label", "predicted", "gold")


def in_order(labels: set[str]) -> list[str]:
    return sorted(labels, key=lambda label: (label[2:], label))


def run_once(corpus: corpora.Corpus, epochs: int, seed: int, out: Path | None) -> dict[str, Scores]:
    """Train and test the three taggers. Given `out`, also show their invalid outputs and draw the plots."""
    random.seed(seed)
    torch.manual_seed(seed)
    names = in_order({tag for sentence in corpus.train + corpus.dev + corpus.test for _, tag in sentence})
    examples = [([word for word, _ in s], [names.index(tag) for _, tag in s]) for s in corpus.train]
    trainers = {
        "window": train_window(examples, len(names), epochs, spelling=False),
        "window and spelling": train_window(examples, len(names), epochs, spelling=True),
        "TinyBertNER, greedy": train_bert(examples, len(names), epochs),
    }
    curves, results = {}, {}
    for name, trainer in trainers.items():
        dev_f1 = []
        for _, tagger in zip(reporting.progress(range(epochs), f"seed {seed}, {name}"), trainer):
            if out:
                dev_f1.append(evaluate(tagger, corpus.dev, names)[1])
        predicted, f1 = evaluate(tagger, corpus.test, names)
        right = [tag == label for s, labels in zip(corpus.test, predicted) for (_, tag), label in zip(s, labels)]
        results[name] = Scores(100 * sum(right) / len(right), f1, count_invalid(predicted))
        if out:
            curves[name] = range(1, epochs + 1), dev_f1
            show_invalid(name, corpus.test, predicted)
            plot_confusion(name, corpus.test, predicted, out)
    if out:
        reporting.learning_curve(out / "learning_curve.png", curves, "epoch", "strict entity F1 on dev (%)")
    return results


def report(runs: list[dict[str, Scores]], corpus: corpora.Corpus) -> None:
    rows = []
    for name in runs[0]:
        accuracy, f1, invalid = zip(*(run[name] for run in runs))
        rows.append([name, reporting.spread(accuracy), reporting.spread(f1), reporting.spread(invalid, ".0f")])
    title = f"{corpus.name}: {len(corpus.test)} test sentences, {reporting.over_seeds(len(runs))}"
    reporting.table(title, ["tagger", "token accuracy", "strict entity F1", "invalid sequences"], rows)
    window, spelling, bert = ([run[name].f1 for run in runs] for name in runs[0])
    changes = {"adding spelling": (window, spelling), "from window and spelling to TinyBertNER": (spelling, bert)}
    reporting.gains("strict entity F1", changes)
    if sum(bert) < sum(spelling):
        print(BERT_LESSON)
    if corpus.name == "synthetic":
        print(SPELLING_LESSON)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_arguments(parser)
    parser.add_argument("--epochs", type=corpora.count, default=8, help="passes over the training data (default: 8)")
    parser.add_argument("--seeds", type=corpora.count, default=3, help="how often to repeat it all (default: 3)")
    parser.add_argument("--out", type=Path, default=Path("results"), help="folder for the plots (default: results)")
    args = parser.parse_args()
    data = corpora.for_each_seed(args, "ner", args.seeds)
    args.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)  # More threads only slow down a model this small.
    runs = [run_once(corpus, args.epochs, seed, None if seed else args.out) for seed, corpus in enumerate(data)]
    report(runs, data[0])
    print(f"\nThe plots, of the first seed, are in {args.out}")


if __name__ == "__main__":
    reporting.run(main)
