"""Given, for the experiment: what the CRF and its constraints add to greedy decoding."""

import statistics
from pathlib import Path

from analysis import forbidden_transitions
from corpora import Corpus
from fitting import Fitted, Trainer
from reporting import heat_map, learning_curve, table

ROWS = [
    ("without CRF", "greedy"),
    ("without CRF", "constrained"),
    ("with CRF", "greedy"),
    ("with CRF", "viterbi"),
    ("with CRF", "constrained"),
]


def study(runs: list[tuple[Trainer, Corpus]], out: Path) -> None:
    """Train with and without the CRF in each run. Tables give means over the runs; plots show the first."""
    results = []
    for trainer, corpus in runs:
        models = {name: trainer.fit(corpus.train, corpus.dev, name == "with CRF") for name in dict(ROWS)}
        results.append({name: fitted.scores(corpus.test) for name, fitted in models.items()})
        if len(results) == 1:
            plot(models, out)

    rows = []
    for name, decoder in ROWS:
        accuracy, f1, invalid = (
            [float(r[name][decoder][key]) for r in results] for key in ("accuracy", "f1", "invalid")
        )
        spread = f" ({100 * min(f1):.2f} to {100 * max(f1):.2f})" if len(runs) > 1 else ""
        means = [statistics.fmean(values) for values in (accuracy, f1, invalid)]
        rows.append([name, decoder, 100 * means[0], f"{100 * means[1]:.2f}{spread}", f"{means[2]:.1f}"])
    title = f"{trainer.encoder.name} on {len(corpus.test)} test sentences of {corpus.name}, {len(runs)} seed(s)"
    table(title, ["Trained", "Decoder", "Token accuracy %", "Entity F1 %", "Invalid sequences"], rows)


def plot(models: dict[str, Fitted], out: Path) -> None:
    legend = {"without CRF": "without CRF, greedy", "with CRF": "with CRF, constrained"}
    curves = {legend[name]: (range(1, len(m.dev_f1) + 1), [100 * f1 for f1 in m.dev_f1]) for name, m in models.items()}
    learning_curve(out / "learning_curve.png", curves, "Epoch", "Entity F1 on dev (%)")

    tagger = models["with CRF"].tagger
    labels, transitions = tagger.labels, tagger.crf.transitions.detach()
    steps = forbidden_transitions(transitions, labels)
    marked = [(labels.index(before), labels.index(after)) for before, after, _ in steps]
    title = "Learned transitions; BIO forbids the framed ones"
    heat_map(out / "transitions.png", transitions, labels, labels, title, "To", "From", marked)
    table("The forbidden steps that the CRF objects to least", ["From", "To", "Score"], steps[:5])
