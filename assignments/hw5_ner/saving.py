"""Given: a trained tagger in one file, with all that it needs to read new text."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import torch
from fitting import Fitted, Reader, Vocabulary
from pretrained import Pretrained
from tagger import CRFTagger, build_tagger

FORMAT = 1
AGAIN = "Train and save one with: python experiment.py"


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
    if isinstance(fitted.read, Pretrained):
        contents["encoder"] = fitted.read.source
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
        contents = torch.load(path, weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, ValueError, OSError):
        contents = None
    if not isinstance(contents, dict) or not contents.keys() >= {"format", "data", "labels", "weights"}:
        raise SystemExit(f"{path} is damaged, or is not a saved tagger. {AGAIN}")
    if contents["format"] != FORMAT:
        raise SystemExit(f"{path} is in format {contents['format']}, and this handout reads format {FORMAT}. {AGAIN}")

    read: Reader
    if "encoder" in contents:
        read = Pretrained(contents["encoder"])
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
