"""Find the entities in a text with the tagger that `python experiment.py` saved."""

import argparse
import io
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import raw_text
import reporting
from earlier_work import require_earlier_work

if TYPE_CHECKING:
    from saving import Saved

MAX_BYTES = 10**6
# A few words that end like a text file's name, or a path with any extension.
FILE_NAME = re.compile(r"(\S+ ){0,3}\S+\.(txt|md|text|csv|tsv|conllu?)|[^\s:]*[/\\]\S+\.\w{1,5}", re.IGNORECASE)
MODEL = Path(__file__).parent / "results" / "tagger.pt"
SYNTHETIC = """\
This tagger has seen only synthetic text, with a few dozen names. On real text it will make many mistakes, often with
high confidence. To train on real text, give the experiment `--data btc`, and for the best tagger `--encoder` too.
"""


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


def show(line: str, words: list[raw_text.Word], saved: "Saved") -> None:
    """Print a sentence with its entities in brackets, and under it a row for each of them."""
    from entities import find_entities

    marked, rows, position = "", [], words[0].start
    entities = find_entities(saved.tagger, saved.read([word.text for word in words]))
    for (kind, first, end), confidence in entities.items():
        start, stop = words[first].start, words[end - 1].end
        marked += f"{line[position:start]}[{line[start:stop]} {kind}]"
        rows.append(f"  {confidence:6.1%}  {kind}  {line[start:stop]}")
        position = stop
    print(marked + line[position : words[-1].end], *(rows or ["  no entities"]), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="+", help='the text in quotes, or a text file, or "-" for standard input')
    parser.add_argument("--model", type=Path, default=MODEL, help="the tagger or its folder (default: results)")
    args = parser.parse_args()
    text = read_text(" ".join(args.text))
    # Control characters would act on the terminal.
    lines = [re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in text.splitlines()]
    if not any(line.strip() for line in lines):
        raise SystemExit("There is no text to tag.")

    require_earlier_work()
    from saving import load  # This brings in your modules, so `reporting.run` must be there to explain a missing one.

    saved = load(args.model / "tagger.pt" if args.model.is_dir() else args.model)
    if saved.data == "synthetic":
        print(SYNTHETIC)
    for line in lines:
        for words in raw_text.sentences(line):
            show(line, words, saved)


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):  # It is not in a notebook.
        sys.stdout.reconfigure(errors="replace")
    reporting.run(main)
