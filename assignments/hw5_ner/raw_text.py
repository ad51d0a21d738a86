"""Given: cuts text as people type it into sentences of words, in the manner of the training data."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MOST_WORDS = 128  # the positions of TinyBertNER

_LETTER = r"[\w\u0300-\u036f]"  # with accents that are typed as separate marks
_WORD = re.compile(
    rf"""
    https?://\S*[\w/]                             # a web address
    | (?:[A-Z]\.)+(?!\w) | (?:Mrs?|Ms|Dr|Prof|St|Mt|Jr)\.  # a full stop that ends no sentence
    | \d+(?:[.,:]\d+)+                            # a number or a time
    | {_LETTER}+(?=n['’]t\b) | n['’]t\b           # do n't
    | (?<=\w)['’](?:s|m|d|re|ve|ll)\b             # Ada 's
    | \#?{_LETTER}+(?:(?:[-&]|['’](?!(?:s|m|d|re|ve|ll)\b)){_LETTER}+)*  # Jean-Luc, AT&T, O'Neil, #topic
    | [.!?]+ | \S
    """,
    re.VERBOSE,
)
_STOPS, _CLOSERS = ".!?", "\"'”’)]"


class Word(NamedTuple):
    text: str
    start: int  # in its line
    end: int


def sentences(line: str) -> Iterator[list[Word]]:
    """Yield the sentences of one line. One of more than MOST_WORDS is cut, between words in lower case if possible."""
    words: list[Word] = []
    for match in _WORD.finditer(line):
        words.append(Word(match[0].replace("’", "'"), *match.span()))
        if _is_complete(words) and line[match.end() : match.end() + 1].isspace():
            yield words
            words = []
        elif len(words) > MOST_WORDS:
            safe = (n for n in range(MOST_WORDS, 0, -1) if words[n - 1].text.islower() and words[n].text.islower())
            cut = next(safe, MOST_WORDS)
            yield words[:cut]
            words = words[cut:]
    if words:
        yield words


def _is_complete(words: list[Word]) -> bool:
    """Whether the words end in a full stop or the like, perhaps inside quotes or brackets."""
    last = next((word for word in reversed(words) if word.text not in _CLOSERS), words[0])
    return last.text[0] in _STOPS
