"""Time the reference HMM tagger against NLTK's on UD English EWT: both train, then tag the test split."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / folder) for folder in ("solutions/hw2_hmm", "assignments/hw2_hmm", "assignments/common")]

import corpora  # noqa: E402
import reporting  # noqa: E402
from hmm import fit_hmm, viterbi  # noqa: E402
from hmm_model import Sentence  # noqa: E402
from nltk.probability import LidstoneProbDist  # noqa: E402
from nltk.tag.hmm import HiddenMarkovModelTrainer  # noqa: E402

ALPHA = 0.1
TARGET = 5

Tagger = Callable[[list[str]], list[str]]


def train_reference(sentences: list[Sentence]) -> Tagger:
    hmm = fit_hmm(sentences, ALPHA)
    return lambda words: viterbi(hmm, words)[0]


def train_nltk(sentences: list[Sentence]) -> Tagger:
    trainer = HiddenMarkovModelTrainer()
    model = trainer.train_supervised(sentences, estimator=lambda counts, bins: LidstoneProbDist(counts, ALPHA, bins))
    return model.best_path


def measure(train: Callable[[list[Sentence]], Tagger], corpus: corpora.Corpus) -> tuple[float, float, float, float]:
    """CPU seconds to train, to tag and for both, and the accuracy in percent."""
    started = time.process_time()
    tagger = train(corpus.train)
    trained = time.process_time()
    predicted = [tagger([word for word, _ in sentence]) for sentence in corpus.test]
    finished = time.process_time()
    right = [tag == guess for sentence, tags in zip(corpus.test, predicted) for (_, tag), guess in zip(sentence, tags)]
    return trained - started, finished - trained, finished - started, 100 * sum(right) / len(right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="read the corpus from this folder instead of downloading it")
    parser.set_defaults(data="ud_english_ewt", sentences=None)
    corpus = corpora.from_arguments(parser.parse_args(), "pos")
    ours, theirs = measure(train_reference, corpus), measure(train_nltk, corpus)
    header = ["tagger", "train (s)", "tag (s)", "both (s)", "accuracy (%)"]
    reporting.table("CPU time on UD English EWT", header, [["reference", *ours], ["NLTK", *theirs]])
    tagging, both = theirs[1] / ours[1], theirs[2] / ours[2]
    print(f"\nThe reference is {both:.1f} times as fast as NLTK in all, and {tagging:.1f} times in tagging.")
    if min(both, tagging) < TARGET:
        raise SystemExit(f"That is short of the target of {TARGET}.")


if __name__ == "__main__":
    main()
