"""Find the entities in a text with the tagger that `python experiment.py` saved."""

import argparse
import io
import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import raw_text
import reporting

if TYPE_CHECKING:
    from trained import Saved

MAX_BYTES = 10**6
# A few words that end like a text file's name, or a path with any extension.
FILE_NAME = re.compile(r"(\S+ ){0,3}\S+\.(txt|md|text|csv|tsv|conllu?)|[^\s:]*[/\\]\S+\.\w{1,5}", re.IGNORECASE)
# Control characters other than line ends, which would act on the terminal, and bytes of an argument that are no text.
UNPRINTABLE = re.compile(r"(?![\r\n])[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
MODEL = Path(__file__).parent / "results" / "tagger.pt"
SYNTHETIC = """\
This tagger has seen only synthetic text, with a few dozen names. On real text it will make many mistakes, often with
high confidence. To train on real text, give the experiment `--data btc`, and for the best tagger `--encoder` too.
"""


class Entity(TypedDict):
    """What `--json` prints for each entity. Offsets count characters of the text from 0, and the end is exclusive."""

    text: str
    type: str
    start: int
    end: int
    probability: float


def read_text(argument: str) -> str:
    """The argument itself, or the contents of the file that it names, or standard input for "-"."""
    if argument == "-":
        return decoded(sys.stdin.buffer.read(MAX_BYTES + 1), "The input")
    try:
        path = Path(argument).expanduser()
        is_file = path.is_file()
    except (OSError, RuntimeError):  # A text may be longer than any file name, or start with "~".
        is_file = False
    if is_file:
        with path.open("rb") as file:
            return decoded(file.read(MAX_BYTES + 1), argument)
    if FILE_NAME.fullmatch(argument):
        raise SystemExit(f"There is no file {argument}.")
    return argument


def decoded(contents: bytes, name: str) -> str:
    if len(contents) > MAX_BYTES:
        raise SystemExit(f"{name} is larger than {MAX_BYTES // 10**6} MB. Tag a part of it.")
    try:
        return contents.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SystemExit(f"{name} is not UTF-8 text. Save it as plain text, in UTF-8.") from None


def entities_in(text: str, words: list[raw_text.Word], saved: "Saved") -> list[Entity]:
    from trained import find_entities

    found = find_entities(saved.tagger, saved.read([word.text for word in words]))
    entities = []
    for (kind, first, after), probability in found.items():
        start, end = words[first].start, words[after - 1].end
        entities.append(Entity(text=text[start:end], type=kind, start=start, end=end, probability=probability))
    return entities


def show(text: str, words: list[raw_text.Word], entities: list[Entity]) -> None:
    """Print a sentence on one line with its entities in brackets, and under it a row for each of them."""
    marked, rows, position = "", [], words[0].start
    for entity in entities:
        name = " ".join(text[entity["start"] : entity["end"]].split())
        marked += f"{text[position : entity['start']]}[{name} {entity['type']}]"
        rows.append(f"  {entity['probability']:6.1%}  {entity['type']}  {name}")
        position = entity["end"]
    marked += text[position : words[-1].end]
    print(" ".join(marked.split()), *(rows or ["  no entities"]), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="+", help='the text in quotes, or a text file, or "-" for standard input')
    parser.add_argument("--model", type=Path, default=MODEL, help="the tagger or its folder (default: results)")
    parser.add_argument("--json", action="store_true", help="print a list of entities, with character offsets")
    args = parser.parse_args()
    text = read_text(" ".join(args.text))
    harmless = UNPRINTABLE.sub(" ", text)
    sentences = list(raw_text.sentences(harmless))
    if not sentences:
        raise SystemExit("There is no text to tag.")

    reporting.require_earlier_work()
    from trained import load  # This brings in your modules, so `reporting.run` must be there to explain a missing one.

    saved = load(args.model / "tagger.pt" if args.model.is_dir() else args.model)
    if saved.data == "synthetic":
        print(SYNTHETIC, file=sys.stderr if args.json else sys.stdout)
    if args.json:
        print(json.dumps([entity for words in sentences for entity in entities_in(text, words, saved)], indent=2))
    else:
        for words in sentences:
            show(harmless, words, entities_in(text, words, saved))


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):  # It is not in a notebook.
        sys.stdout.reconfigure(errors="replace")
    reporting.run(main)
