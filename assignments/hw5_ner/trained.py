"""Given: a trained tagger in use. It is kept in one file, and finds entities with its CRF's probability for each."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import torch
from bio import bio_decode
from crf import bio_constraints, log_partition
from fitting import Fitted, Reader, Vocabulary
from pretrained import FineTuned, Frozen
from tagger import CRFTagger, build_tagger
from torch import Tensor

FORMAT = 2  # Format 1 is the same, but never has the key "fine_tuned".
AGAIN = "Train and save one with: python experiment.py"
Span = tuple[str, int, int]


@dataclass
class Saved:
    tagger: CRFTagger
    read: Reader
    data: str  # the name of what it was trained on


def save(path: Path, fitted: Fitted, data: str) -> None:
    """Write the weights, the labels, and either the vocabulary or the name of the pretrained encoder."""
    contents = {
        "format": FORMAT,
        "data": data,
        "labels": list(fitted.tagger.labels),
        "weights": fitted.tagger.state_dict(),
    }
    if isinstance(fitted.read, Frozen | FineTuned):
        contents["encoder"] = fitted.read.source
        contents["fine_tuned"] = fitted.read.fine_tuned
    else:
        assert isinstance(fitted.read, Vocabulary)
        contents["vocabulary"] = fitted.read.words
    unfinished = path.with_suffix(".part")  # A failed write must not cost the tagger that was there.
    with unfinished.open("wb") as file:
        torch.save(contents, file)
    unfinished.replace(path)


def load(path: Path) -> Saved:
    """Build the tagger anew with your code, and fill in every one of its weights. No code in the file is run."""
    if not path.is_file():
        raise SystemExit(f"There is no tagger at {path}. {AGAIN}")
    try:
        contents = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, ValueError, OSError):
        contents = None
    if not isinstance(contents, dict) or not contents.keys() >= {"format", "data", "labels", "weights"}:
        raise SystemExit(f"{path} is damaged, or is not a saved tagger. {AGAIN}")
    if contents["format"] not in (1, FORMAT):
        raise SystemExit(f"{path} is in format {contents['format']}, and this handout reads format {FORMAT}. {AGAIN}")

    read: Reader
    if "encoder" in contents:
        read = FineTuned(contents["encoder"]) if contents.get("fine_tuned") else Frozen(contents["encoder"])
        tagger = read.untrained(contents["labels"])
    else:
        read = Vocabulary(contents["vocabulary"])
        tagger = build_tagger(contents["labels"], vocab=len(read))
    try:
        tagger.load_state_dict(contents["weights"])
    except RuntimeError as error:
        cause = str(error).splitlines()[1].strip()[:200]
        raise SystemExit(f"{path} does not fit your model, which has changed since. {cause}\n{AGAIN}") from None
    tagger.eval()
    return Saved(tagger, read, contents["data"])


@torch.no_grad()
def find_entities(tagger: CRFTagger, inputs: Tensor) -> dict[Span, float]:
    """Decode one sentence, given as (T) word ids or (T, H) word vectors, under the BIO constraints.

    Return its entities from left to right, each with its probability.
    """
    labels = list(tagger.labels)
    (path,) = tagger.decode(inputs[None], torch.ones(1, len(inputs), dtype=torch.bool))
    start, steps = bio_constraints(labels)
    emissions = tagger.encoder(inputs[None])[0].float().clone()  # (T, L)
    emissions[0] += start
    transitions = tagger.crf.transitions + steps
    spans = bio_decode([labels[tag] for tag in path])
    return {span: span_probability(emissions, transitions, labels, span) for span in spans}


def span_probability(emissions: Tensor, transitions: Tensor, labels: list[str], span: Span) -> float:
    """The total probability of the paths that have exactly this entity: their Z, over the Z of all paths."""
    kind, start, end = span
    begin, inside = labels.index(f"B-{kind}"), labels.index(f"I-{kind}")
    allowed = torch.ones_like(emissions, dtype=torch.bool)  # (T, L)
    allowed[start:end] = False
    allowed[start, begin] = True
    allowed[start + 1 : end, inside] = True
    allowed[end : end + 1, inside] = False  # The entity must not run on.
    with_entity = log_partition(emissions.masked_fill(~allowed, -torch.inf), transitions)
    return float((with_entity - log_partition(emissions, transitions)).exp().clamp(max=1))
