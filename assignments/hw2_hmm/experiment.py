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

ALPHAS = (1.0, 0.1, 0.01, 0.001)  # Each HMM gets the smoothing that suits it best on the dev sentences.
DEV_SENTENCES = 500  # the most that are used, for speed
CURVE_SHARES = (0.03, 0.1, 0.3, 1.0)


def back_off(hmm: HMM, word: str) -> str:
    """The word if the model has it, or else the narrowest of its classes that the model has."""
    return next((name for name in (word, *word_classes(word)) if name in hmm.word_index), UNK)


def train_baseline(train: list[Sentence]) -> Tagger:
    commonest = most_frequent_tags(train)
    return lambda words: [commonest.get(word, commonest[UNK]) for word in words]


def train_plain(train: list[Sentence], alpha: float) -> Tagger:
    hmm = fit_hmm(train, alpha)
    return lambda words: viterbi(hmm, words)[0]


def train_classed(train: list[Sentence], alpha: float) -> Tagger:
    hmm = fit_class_hmm(train, alpha)
    return lambda words: viterbi(hmm, [back_off(hmm, word) for word in words])[0]


HMMS = {"HMM": train_plain, "HMM with classes": train_classed}


def train_taggers(train: list[Sentence], alphas: dict[str, float]) -> dict[str, Tagger]:
    return {"most frequent tag": train_baseline(train)} | {name: HMMS[name](train, alphas[name]) for name in HMMS}


def words_of(sentence: Sentence) -> list[str]:
    return [word for word, _ in sentence]


def accuracy(sentences: list[Sentence], predicted: list[list[str]]) -> float:
    from seqeval.metrics import accuracy_score

    return float(accuracy_score([[tag for _, tag in sentence] for sentence in sentences], predicted))


def shuffled(sentences: list[Sentence]) -> list[Sentence]:
    return [sentences[i] for i in np.random.default_rng(0).permutation(len(sentences))]


def main_measure(corpus: corpora.Corpus) -> str:
    """Among entities, accuracy would reward a tagger for calling every word "O"."""
    return "strict entity F1" if corpus.task == "ner" else "accuracy"


def dev_score(tagger: Tagger, corpus: corpora.Corpus) -> float:
    dev = shuffled(corpus.dev)[:DEV_SENTENCES]
    predicted = [list(tagger(words_of(sentence))) for sentence in dev]
    if corpus.task == "ner":
        return 100 * reporting.entity_f1([[tag for _, tag in sentence] for sentence in dev], predicted)
    return 100 * accuracy(dev, predicted)


def choose_alphas(corpus: corpora.Corpus) -> dict[str, float]:
    scores = {
        name: [dev_score(train(corpus.train, alpha), corpus) for alpha in reporting.progress(ALPHAS, "smoothing")]
        for name, train in HMMS.items()
    }
    alphas = {name: ALPHAS[int(np.argmax(row))] for name, row in scores.items()}
    rows = [[f"for the {name}", *row, f"{alphas[name]:g}"] for name, row in scores.items()]
    title = f"Smoothing: {main_measure(corpus)} on dev, in percent"
    reporting.table(title, ["alpha", *(f"{a:g}" for a in ALPHAS), "chosen"], rows)
    return alphas


def score(tagger: Tagger, corpus: corpora.Corpus) -> dict[str, float]:
    predicted = [list(tagger(words_of(sentence))) for sentence in reporting.progress(corpus.test, "tagging")]
    known, unseen = split_accuracy(corpus.train, corpus.test, predicted)
    shares = {"accuracy": accuracy(corpus.test, predicted), "known words": known, "unseen words": unseen}
    scores = {measure: 100 * float(share) for measure, share in shares.items()}
    if corpus.task == "ner":
        gold = [[tag for _, tag in sentence] for sentence in corpus.test]
        scores["strict entity F1"] = 100 * reporting.entity_f1(gold, predicted)
        scores["invalid"] = reporting.invalid_sequences(predicted)
    return scores


def compare_taggers(data: list[corpora.Corpus], alphas: dict[str, float]) -> None:
    results: dict[str, dict[str, list[float]]] = {}  # for each tagger and measure, a figure from each corpus
    for corpus in data:
        for name, tagger in train_taggers(corpus.train, alphas).items():
            for measure, figure in score(tagger, corpus).items():
                results.setdefault(name, {}).setdefault(measure, []).append(figure)
    rows = [
        [name, *(reporting.spread(values, ".0f" if key == "invalid" else ".2f") for key, values in scores.items())]
        for name, scores in results.items()
    ]
    title = f"{corpus.name}: {len(corpus.test)} test sentences, in percent, {reporting.over_seeds(len(data))}"
    reporting.table(title, ["tagger", *results["HMM"]], rows)
    if len(data) > 1:
        baseline, plain, classed = (scores["accuracy"] for scores in results.values())
        reporting.gains("accuracy", {"using the HMM": (baseline, plain), "adding word classes": (plain, classed)})


def plot_learning_curve(corpus: corpora.Corpus, alphas: dict[str, float], path: Path) -> None:
    """Scores on some development sentences, as the training set grows."""
    train = shuffled(corpus.train)
    sizes = sorted({max(1, round(share * len(train))) for share in CURVE_SHARES})
    scores: dict[str, list[float]] = {}
    for size in reporting.progress(sizes, "learning curve"):
        for name, tagger in train_taggers(train[:size], alphas).items():
            scores.setdefault(name, []).append(dev_score(tagger, corpus))
    curves = {name: (sizes, values) for name, values in scores.items()}
    reporting.learning_curve(path, curves, "training sentences", f"{main_measure(corpus)} on dev (%)")


def show_model(corpus: corpora.Corpus, alpha: float, out: Path) -> None:
    """The plain HMM as a language model, its transitions, and the trellis of one sentence."""
    hmm = fit_hmm(corpus.train, alpha)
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
    parser.add_argument("--seeds", type=corpora.count, default=3, help="draws of synthetic data (default: 3)")
    parser.add_argument("--out", type=Path, default=Path("results"), help="the folder for plots (default: results)")
    args = parser.parse_args()
    # Counting involves no chance, so on real data every seed would give the same figures.
    data = corpora.for_each_seed(args, "pos", args.seeds if args.data == "synthetic" else 1)
    alphas = choose_alphas(data[0])
    compare_taggers(data, alphas)
    show_model(data[0], alphas["HMM"], args.out)
    plot_learning_curve(data[0], alphas, args.out / "learning_curve.png")
    print(f"\nThe plots are in {args.out}.")


if __name__ == "__main__":
    reporting.run(main)
