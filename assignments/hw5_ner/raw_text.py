"""Given: cuts text as people type it into sentences of words, in any script.

The boundaries are Unicode's, from the ICU library. A few patterns then bring the words closer to the training data's.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

MOST_WORDS = 128  # the positions of TinyBertNER

# Its full stop belongs to it, and ends no sentence.
_ABBREVIATION = re.compile(
    r"""
    (?<![\w.'’&-])
    (?: (?:[A-Za-z]\.){2,} | [A-HJ-Z]\.  # U.S., e.g. and an initial
      | (?:Mrs?|Ms|Dr|Prof|Gen|Gov|Sen|Rev|St|Mt|[JS]r|Inc|Ltd|Corp|Co|vs)\. )
    (?!\w)
    """,
    re.VERBOSE,
)
# Unicode cuts these, and corpora do not.
_ONE_WORD = re.compile(
    r"""
    (?:https?://|www\.)[!-~]*[\w/]                   # a web address
    | (?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+  # an e-mail address
    | \#\w | \d(?::\d\d)+                            # the start of #topic, and 10:30
    """,
    re.VERBOSE,
)
_JOINT = re.compile(r"(?<=\w)[-&](?=\w)")  # of Jean-Luc and AT&T
# Corpora cut these off, and Unicode does not: do n't, Ada 's.
_CLITIC = re.compile(r"(?<=\w)(?:n['’]t|['’](?:s|m|d|re|ve|ll))\b", re.IGNORECASE)
_PARAGRAPH = re.compile(r"\S.*(?:\n.*\S.*)*")  # lines with no empty one among them
_STOP_AT_LINE_END = re.compile(r"""[.!?]["'”’)\]]*[^\S\n]*\n\s*""")


class Word(NamedTuple):
    text: str
    start: int  # in the whole text
    end: int


def sentences(text: str) -> Iterator[list[Word]]:
    """Yield the sentences of a text. Only a stop or an empty line ends one, so a name may run over a line's end."""
    for paragraph in _PARAGRAPH.finditer(_plain_line_ends(text)):
        starts, sentence = _sentence_starts(paragraph[0]), list[Word]()
        for word in _words(paragraph[0]):
            if sentence and word.start in starts and not _ABBREVIATION.fullmatch(sentence[-1].text):
                yield from _short_parts(sentence)
                sentence = []
            sentence.append(Word(word.text, paragraph.start() + word.start, paragraph.start() + word.end))
        yield from _short_parts(sentence)


def _plain_line_ends(text: str) -> str:
    """Every kind of line end as a line feed, with every character still at its place."""
    return re.sub("[\r\x85\u2028\u2029]", "\n", text.replace("\r\n", " \n"))


def _sentence_starts(paragraph: str) -> set[int]:
    from icu4py.breakers import SentenceBreaker

    # To Unicode every line end is a boundary, and a stop before a small letter is none.
    starts = set(accumulate(map(len, SentenceBreaker(paragraph.replace("\n", " "), "en"))))
    lines = {stop.end() for stop in _STOP_AT_LINE_END.finditer(paragraph)}
    return starts | lines


def _words(paragraph: str) -> Iterator[Word]:
    from icu4py.breakers import WordBreaker

    cuts = {0, *accumulate(map(len, WordBreaker(paragraph, "en")))}
    cuts |= {clitic.start() for clitic in _CLITIC.finditer(paragraph)}
    for joint in _JOINT.finditer(paragraph):
        cuts -= {joint.start(), joint.end()}
    for whole in [*_ONE_WORD.finditer(paragraph), *_ABBREVIATION.finditer(paragraph)]:
        cuts.difference_update(range(whole.start() + 1, whole.end()))
    for start, end in pairwise(sorted(cuts)):
        if paragraph[start:end].strip():
            yield Word(paragraph[start:end].replace("’", "'"), start, end)


def _short_parts(words: list[Word]) -> Iterator[list[Word]]:
    """Cut a sentence of more than MOST_WORDS, between two words in lower case if possible."""
    start = 0
    while len(words) - start > MOST_WORDS:
        latest = start + MOST_WORDS
        safe = (n for n in range(latest, start, -1) if words[n - 1].text.islower() and words[n].text.islower())
        cut = next(safe, latest)
        yield words[start:cut]
        start = cut
    yield words[start:]
