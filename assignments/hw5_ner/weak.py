# Generated from solutions/hw5_ner/weak.py. Make changes there. [4b418fc5]
"""Weak supervision: labelling functions guess entities for free, and a vote settles their disputes.

No function here changes its arguments. A word is non-empty and holds no whitespace. A sentence
has up to 300 words, and an entity may be as long as its sentence.
"""

from collections import Counter

# (type, start, end), with the end exclusive.
Span = tuple[str, int, int]


def dictionary_spans(words: list[str], dictionary: dict[str, str]) -> list[Span]:
    """Find the names of a dictionary in a sentence, and return their spans from left to right.

    `dictionary` maps a name, which is any number of words joined by single spaces, to its type.
    Names match whole words, and case matters. Read from the left: where names start at the
    current word, take the longest and go on after it; otherwise go on to the next word. So
    spans never overlap, though they may touch. The sentence or the dictionary may be empty.

    Example: "the New York Times in York", with {"New York": "LOC", "New York Times": "ORG",
    "York": "LOC"}, gives [("ORG", 1, 4), ("LOC", 5, 6)].
    """
    raise NotImplementedError


def cue_spans(words: list[str], cues: dict[str, str]) -> list[Span]:
    """Guess entities from the word before them, and return their spans from left to right.

    `cues` maps a lower-case word to a type. A word of the sentence is a cue if its lower-case
    form is in `cues`. A word is name-like if its first character is an upper-case letter and it
    is not a cue. The whole run of name-like words directly after a cue is one span of the cue's
    type. A cue with no such word after it gives nothing. The sentence or the cues may be empty.

    Example: "In New York Dr Ada Li met Bob in town", with {"in": "LOC", "dr": "PER"}, gives
    [("LOC", 1, 3), ("PER", 4, 6)].
    """
    raise NotImplementedError


def vote(proposals: list[list[Span]], min_votes: int = 1) -> list[Span]:
    """Merge what several labelling functions found in one sentence into spans that do not overlap.

    `proposals` holds one list of spans for each function, in any order; an empty list abstains.
    No function proposes the same span twice. A span has one vote from each function that
    proposes exactly it: same type, start and end.

    Consider the spans with at least `min_votes` votes (1 or more) in this order: more votes
    first, then longer first, then earlier start, then the type that sorts first. Keep each one
    unless it shares a word with a span already kept. Return those kept from left to right.

    Example: [[("LOC", 1, 3)], [("ORG", 1, 4), ("PER", 5, 6)], [("LOC", 1, 3)], []] gives
    [("LOC", 1, 3), ("PER", 5, 6)], and with `min_votes=2` only the first of these.
    """
    raise NotImplementedError
