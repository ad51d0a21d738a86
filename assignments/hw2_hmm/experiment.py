"""Compare your three taggers: each word's most frequent tag, the HMM, and the HMM with word classes."""

import argparse
from collections.abc import Callable
from pathlib import Path

import corpora
import numpy as np
import reporting
from baseline import most_frequent_tags, split_accuracy
from hmm import fit_hmm, perplexity, sample, value_recursion, viterbi
from hmm_model import HMM, UNK, Sentence
from unknown import fit_class_hmm, word_classes

Tagger = Callable[[list[str]], list[str]]

ALPHA = 0.1
CLASS_ALPHA = 0.001  # The classes now speak for unseen words, so far less smoothing is needed.
CURVE_SHARES = (0.03, 0.1, 0.3, 1.0)
CURVE_SENTENCES = 500


def back_off(hmm: HMM, word: str) -> str:
    """The word if the model has it, or else the narrowest of its classes that the model has."""
    return next((name for name in (word, *word_classes(word)) if name in hmm.word_index), UNK)


def train_taggers(train: list[Sentence]) -> dict[str, Tagger]:
    commonest = most_frequent_tags(train)
    plain, classed = fit_hmm(train, ALPHA), fit_class_hmm(train, CLASS_ALPHA)
    return {
        "most frequent tag": lambda words: [commonest.get(word, commonest[UNK]) for word in words],
        "HMM": lambda words: viterbi(plain, words)[0],
        "HMM with classes": lambda words: viterbi(classed, [back_off(classed, word) for word in words])[0],
    }


def words_of(sentence: Sentence) -> list[str]:
    return [word for word, _ in sentence]


def accuracy(sentences: list[Sentence], predicted: list[list[str]]) -> float:
    from seqeval.metrics import accuracy_score

    return float(accuracy_score([[tag for _, tag in sentence] for sentence in sentences], predicted))


def score_taggers(corpus: corpora.Corpus, taggers: dict[str, Tagger]) -> None:
    entities = corpus.task == "ner"
    gold = [[tag for _, tag in sentence] for sentence in corpus.test]
    rows = []
    for name, tagger in taggers.items():
        predicted = [list(tagger(words_of(sentence))) for sentence in reporting.progress(corpus.test, name)]
        shares = [accuracy(corpus.test, predicted), *split_accuracy(corpus.train, corpus.test, predicted)]
        row = [name, *(f"{100 * share:.2f}" for share in shares)]
        if entities:
            row += [f"{100 * reporting.entity_f1(gold, predicted):.2f}", str(reporting.invalid_sequences(predicted))]
        rows.append(row)
    header = ["tagger", "accuracy", "known words", "unseen words", *(["entity F1", "invalid"] if entities else [])]
    reporting.table(f"{corpus.name}: {len(corpus.test)} test sentences, scores in percent", header, rows)


def plot_learning_curve(corpus: corpora.Corpus, path: Path) -> None:
    """Accuracy on some development sentences, as the training set grows."""
    rng = np.random.default_rng(0)
    train, dev = ([part[i] for i in rng.permutation(len(part))] for part in (corpus.train, corpus.dev))
    dev = dev[:CURVE_SENTENCES]
    sizes = sorted({max(1, round(share * len(train))) for share in CURVE_SHARES})
    scores: dict[str, list[float]] = {}
    for size in reporting.progress(sizes, "learning curve"):
        for name, tagger in train_taggers(train[:size]).items():
            scores.setdefault(name, []).append(100 * accuracy(dev, [tagger(words_of(sentence)) for sentence in dev]))
    curves = {name: (sizes, values) for name, values in scores.items()}
    reporting.learning_curve(path, curves, "training sentences", "development accuracy (%)")


def show_model(corpus: corpora.Corpus, out: Path) -> None:
    """The plain HMM as a language model, its transitions, and the trellis of one sentence."""
    hmm = fit_hmm(corpus.train, ALPHA)
    text = [words_of(sentence) for sentence in corpus.test]
    print(f"\nTest perplexity of the HMM: {perplexity(hmm, text):.1f}, with {len(hmm.words)} words to choose from.")
    print("\nSentences that it makes up:")
    for sentence in sample(hmm, 3, 12, np.random.default_rng(0)):
        print("  " + " ".join(f"{word}/{tag}" for word, tag in sentence))

    moves = np.exp(np.vstack([np.r_[hmm.log_start, -np.inf], np.c_[hmm.log_trans, hmm.log_stop]]))
    sources, targets = ["start", *hmm.tags], [*hmm.tags, "stop"]
    reporting.heat_map(out / "transitions.png", moves, sources, targets, "Transition probabilities", "to", "from")

    words = min(text, key=lambda words: abs(len(words) - 8))[:20]
    trellis, _ = value_recursion(hmm, words, np.max)
    path = [(t, hmm.tag_index[tag]) for t, tag in enumerate(viterbi(hmm, words)[0])]
    title = "Viterbi trellis (log probabilities), with the best path framed"
    reporting.heat_map(out / "trellis.png", trellis, words, hmm.tags, title, marked=path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_arguments(parser)
    parser.add_argument("--out", type=Path, default=Path("results"), help="the folder for plots (default: results)")
    args = parser.parse_args()
    corpus = corpora.from_arguments(args, "pos")
    score_taggers(corpus, train_taggers(corpus.train))
    show_model(corpus, args.out)
    plot_learning_curve(corpus, args.out / "learning_curve.png")
    print(f"\nThe plots are in {args.out}.")


if __name__ == "__main__":
    reporting.run(main)
