"""Train your tagger and see what the CRF adds, or how far a few labels go. Your earlier modules must be beside this."""

import argparse
import tomllib
from pathlib import Path

import corpora
import reporting

MAX_TYPES = 50


def count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1000:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to 1000")
    return int(text)


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--study",
        choices=["decoders", "labels"],
        default="decoders",
        help="decoders (the default): greedy against Viterbi; labels: weak supervision and active learning",
    )
    corpora.add_arguments(parser)
    parser.add_argument("--encoder", help="the name or folder of a pretrained encoder, to use in place of TinyBertNER")
    parser.add_argument("--bfloat16", action="store_true", help="run that encoder in bfloat16: faster on recent CPUs")
    parser.add_argument("--epochs", type=count, default=10, help="passes over the training data (default: 10)")
    parser.add_argument("--seeds", type=count, default=1, help="average over this many seeds (default: 1)")
    parser.add_argument("--out", type=Path, default=Path("results"), help="the folder for plots (default: results)")
    args = parser.parse_args()
    if args.bfloat16 and args.encoder is None:
        parser.error("--bfloat16 goes with --encoder")
    return args


def load(args: argparse.Namespace, seed: int) -> corpora.Corpus:
    corpus = corpora.from_arguments(args, "ner", seed)
    splits = (corpora.split_long(split) for split in (corpus.train, corpus.dev, corpus.test))
    return corpora.Corpus(corpus.name, corpus.task, *splits)


def main() -> None:
    args = read_arguments()
    # Look for the files themselves: an import could find a stand-in, or a library with the same name.
    here = Path(__file__).parent
    earlier = tomllib.loads((here / "assignment.toml").read_text("utf-8"))["earlier"]
    if absent := [f"{name}.py from {hw}" for name, hw in earlier.items() if not (here / f"{name}.py").exists()]:
        raise SystemExit(f"The experiment needs your earlier work in this folder: copy {', '.join(absent)}.")

    synthetic = args.data == "synthetic"  # Then each seed draws its own data too.
    data = [load(args, seed) for seed in range(args.seeds)] if synthetic else [load(args, 0)] * args.seeds
    sentences = [s for corpus in (data if synthetic else data[:1]) for s in corpus.train + corpus.dev + corpus.test]
    types = {tag[2:] for sentence in sentences for _, tag in sentence if tag != "O"}
    if not 1 <= len(types) <= MAX_TYPES:
        raise SystemExit(f"{data[0].name} has {len(types)} entity types. The experiment needs 1 to {MAX_TYPES}.")
    args.out.mkdir(parents=True, exist_ok=True)

    # These bring in your modules, so they are imported where `reporting.run` can explain a missing one.
    from bio import label_list
    from fitting import Encoder, Tiny, Trainer
    from pretrained import Pretrained

    if args.study == "decoders":
        from decoder_study import study
    else:
        from label_study import study

    labels = label_list(sorted(types))
    encoder: Encoder = Tiny() if args.encoder is None else Pretrained(args.encoder, sentences, args.bfloat16)
    study([(Trainer(encoder, labels, args.epochs, seed), corpus) for seed, corpus in enumerate(data)], args.out)
    print(f"\nPlots are in {args.out}.")


if __name__ == "__main__":
    reporting.run(main)
