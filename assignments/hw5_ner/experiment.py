"""Train your tagger and see what the CRF adds, or how far a few labels go. Your earlier modules must be beside this."""

import argparse
from pathlib import Path

import corpora
import reporting

MAX_TYPES = 50
MAX_TAGS = 2 * MAX_TYPES + 1
RESULTS = Path("results")


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--study",
        choices=["decoders", "labels", "pos"],
        default="decoders",
        help="decoders (the default): greedy against Viterbi, and a tagger to keep; "
        "labels: weak supervision and active learning; pos: parts of speech with your CRF",
    )
    corpora.add_arguments(parser)
    parser.add_argument("--encoder", help="the name or folder of a pretrained encoder, to use in place of TinyBertNER")
    parser.add_argument("--fine-tune", action="store_true", help="train that encoder too, on a GPU if there is one")
    parser.add_argument("--bfloat16", action="store_true", help="run that encoder in bfloat16: faster on recent CPUs")
    parser.add_argument("--epochs", type=corpora.count, help="passes over the data (default: 10, or 2 to fine-tune)")
    parser.add_argument("--seeds", type=corpora.count, help="runs of the study (default: 3, or 1 to fine-tune)")
    parser.add_argument("--out", type=Path, default=RESULTS, help="the folder for what it saves (default: results)")
    args = parser.parse_args()
    args.epochs = args.epochs or (2 if args.fine_tune else 10)
    args.seeds = args.seeds or (1 if args.fine_tune else 3)
    if (args.bfloat16 or args.fine_tune) and args.encoder is None:
        parser.error("--bfloat16 and --fine-tune go with --encoder")
    if args.fine_tune and args.study != "decoders":
        parser.error(f"--fine-tune trains one tagger, and --study {args.study} needs many")
    if args.study == "pos" and args.encoder is not None:
        parser.error("--study pos uses no encoder")
    return args


def sentences_of(data: list[corpora.Corpus]) -> list[corpora.Sentence]:
    return [sentence for corpus in data for sentence in corpus.train + corpus.dev + corpus.test]


# The studies bring in your modules, so they are imported where `reporting.run` can explain a missing one.
def study_parts_of_speech(args: argparse.Namespace) -> None:
    from pos_study import study

    data = corpora.for_each_seed(args, "pos", args.seeds)
    tags = {tag for sentence in sentences_of(data) for _, tag in sentence}
    if len(tags) > MAX_TAGS:
        raise SystemExit(f"{data[0].name} has {len(tags)} tags. The experiment takes up to {MAX_TAGS}.")
    study(data, args.epochs)


def study_entities(args: argparse.Namespace) -> None:
    data = [
        corpora.Corpus(corpus.name, corpus.task, *map(corpora.split_long, (corpus.train, corpus.dev, corpus.test)))
        for corpus in corpora.for_each_seed(args, "ner", args.seeds)
    ]
    sentences = sentences_of(data)
    types = {tag[2:] for sentence in sentences for _, tag in sentence if tag != "O"}
    if not 1 <= len(types) <= MAX_TYPES:
        raise SystemExit(f"{data[0].name} has {len(types)} entity types. The experiment needs 1 to {MAX_TYPES}.")
    args.out.mkdir(parents=True, exist_ok=True)

    from bio import label_list
    from fitting import Encoder, Tiny, Trainer
    from pretrained import FineTuned, Frozen

    if args.study == "decoders":
        from decoder_study import study
    else:
        from label_study import study

    labels = label_list(sorted(types))
    encoder: Encoder = Tiny()
    if args.fine_tune:
        encoder = FineTuned(args.encoder, args.bfloat16)
    elif args.encoder is not None:
        encoder = Frozen(args.encoder, sentences, args.bfloat16)
    study([(Trainer(encoder, labels, args.epochs, seed), corpus) for seed, corpus in enumerate(data)], args.out)
    print(f"\nThe plots are in {args.out}.")
    if args.study == "decoders":
        model = "" if args.out == RESULTS else f' --model "{args.out}"'
        print(f"Open {args.out / 'errors.html'} to see where the first seed's tagger goes wrong.")
        print(f'It is saved as {args.out / "tagger.pt"}. Try: python tag.py "Maria Chen flew to Lagos."{model}')


def main() -> None:
    args = read_arguments()
    reporting.require_earlier_work()
    if args.encoder is None:
        import torch

        torch.set_num_threads(1)  # More threads only slow down a model this small.
    if args.study == "pos":
        study_parts_of_speech(args)
    else:
        study_entities(args)


if __name__ == "__main__":
    reporting.run(main)
