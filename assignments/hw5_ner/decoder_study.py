"""Given, for the experiment: what the CRF and its constraints add to greedy decoding."""

from pathlib import Path

from analysis import forbidden_transitions
from corpora import Corpus
from error_analysis import write_page
from fitting import Fitted, Trainer
from reporting import gains, heat_map, learning_curve, over_seeds, spread, table
from trained import save

ROWS = [
    ("without CRF", "greedy"),
    ("without CRF", "constrained"),
    ("with CRF", "greedy"),
    ("with CRF", "viterbi"),
    ("with CRF", "constrained"),
]
CHANGES = {  # the row before and the row after
    "constraints alone": (ROWS[0], ROWS[1]),
    "CRF alone": (ROWS[0], ROWS[3]),
    "constraints on top of the CRF": (ROWS[3], ROWS[4]),
    "CRF on top of the constraints": (ROWS[1], ROWS[4]),
}


def study(runs: list[tuple[Trainer, Corpus]], out: Path) -> None:
    """Train with and without the CRF in each run. Tables cover all runs; the files in `out` come from the first."""
    costly = runs[0][0].encoder.fine_tuned  # Fine-tuning is done once, with the CRF.
    wanted = [row for row in ROWS if row[0] == "with CRF" or not costly]
    results = []
    for trainer, corpus in runs:
        models = {name: trainer.fit(corpus.train, corpus.dev, name == "with CRF") for name in dict(wanted)}
        results.append({name: fitted.scores(corpus.test) for name, fitted in models.items()})
        if len(results) == 1:
            save(out / "tagger.pt", models["with CRF"], corpus.name)
            write_page(out / "errors.html", models["with CRF"], corpus, trainer.encoder.name)
            plot(models, out)

    def figures(row: tuple[str, str], key: str, scale: int = 100) -> list[float]:
        name, decoder = row
        return [scale * float(result[name][decoder][key]) for result in results]

    rows = [
        [*row, spread(figures(row, "accuracy")), spread(figures(row, "f1")), spread(figures(row, "invalid", 1), ".0f")]
        for row in wanted
    ]
    title = f"{trainer.encoder.name} on {len(corpus.test)} test sentences ({corpus.name}), {over_seeds(len(runs))}"
    table(title, ["Trained", "Decoder", "Token accuracy %", "Strict entity F1 %", "Invalid sequences"], rows)
    print("Greedy decoding of a CRF is poor by design: its emissions were trained to lean on the transitions.")
    changes = {name: (figures(old, "f1"), figures(new, "f1")) for name, (old, new) in CHANGES.items() if old in wanted}
    gains("strict entity F1", changes)


def plot(models: dict[str, Fitted], out: Path) -> None:
    curves = {name: (range(1, len(m.dev_f1) + 1), [100 * f1 for f1 in m.dev_f1]) for name, m in models.items()}
    learning_curve(out / "learning_curve.png", curves, "Epoch", "Strict entity F1 on dev, constrained (%)")

    tagger = models["with CRF"].tagger
    labels, transitions = tagger.labels, tagger.crf.transitions.detach()
    steps = forbidden_transitions(transitions, labels)
    marked = [(labels.index(before), labels.index(after)) for before, after, _ in steps]
    title = "Learned transitions; BIO forbids the framed ones"
    heat_map(out / "transitions.png", transitions, labels, labels, title, "To", "From", marked)
    table("The forbidden steps that the CRF objects to least, in the first seed", ["From", "To", "Score"], steps[:5])
