"""Given: the made-up languages on which `best_tagger` is scored. `python practice.py` tries yours on three of them.

A seed decides every word of a language and what it is used for, so nothing about one language's words holds for the
next. All languages share the recipe below. Grading uses it too, with seeds that you do not have.
"""

import argparse
import itertools
import random
import time
from collections.abc import Callable

Sentence = list[tuple[str, str]]  # (word, label)

TYPES = ["PER", "ORG", "LOC"]
LABELS = ["O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC"]
TRAINING, HELD_OUT = 500, 1000  # sentences
# The strict F1 that counts as beating each baseline. It lies clearly above, so that luck does not get there.
BARS = {"a rule about capitals": 40, "an HMM": 55, "a chain without context": 75}

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Language:
    """The words of one language, by their use. Each list begins with its commonest words."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._random, self._taken = random.Random(f"{seed} words"), set[str]()
        self.small_words = self._invent(30, 1)
        self.content_words = self._invent(1500, 3)
        self.links = self.small_words[:2]  # may also stand inside a name, as "of" does
        self.shared_names = self._invent(40, 3)  # of any type, as "Washington" is
        self.before = {kind: self._invent(6, 2) for kind in TYPES}  # as "Dr" or "in"
        self.after = {kind: self._invent(6, 2) for kind in TYPES}  # as "said"
        self.heads = {kind: self._invent(4, 2) for kind in TYPES}  # end a name, as "Bank" does
        endings = self._random.sample(_SYLLABLES, 3 * len(TYPES))
        self.names = {kind: self._names(endings[3 * n : 3 * n + 3]) for n, kind in enumerate(TYPES)}

    def _invent(self, count: int, syllables: int, ending: str = "") -> list[str]:
        words: list[str] = []
        while len(words) < count:
            word = "".join(self._random.choices(_SYLLABLES, k=syllables)) + ending
            if word not in self._taken:
                self._taken.add(word)
                words.append(word)
        return words

    def _names(self, endings: list[str]) -> list[str]:
        """Three names in five have an ending that is typical of their type."""
        pattern = itertools.islice(itertools.cycle([*endings, "", ""]), 1000)
        return [word for ending in pattern for word in self._invent(1, 2 if ending else 3, ending)]

    def sentences(self, count: int, part: str) -> list[Sentence]:
        """Each sentence has a generator of its own, so that some sentences do not tell how others were drawn."""
        return [self._sentence(random.Random(f"{self.seed} {part} {number}")) for number in range(count)]

    def _sentence(self, draw: random.Random) -> Sentence:
        sentence: Sentence = []
        for _ in range(draw.randint(3, 6)):
            sentence += self._mention(draw) if draw.random() < 0.4 else self._filler(draw)
        word, label = sentence[0]
        return [(word.capitalize(), label), *sentence[1:]]

    def _filler(self, draw: random.Random) -> Sentence:
        word = _pick(draw, self.content_words)
        if draw.random() < 0.1:  # a cue with no name beside it
            word = _pick(draw, draw.choice([self.before, self.after])[draw.choice(TYPES)])
        return [(_pick(draw, self.small_words), "O"), (word.capitalize() if draw.random() < 0.1 else word, "O")]

    def _mention(self, draw: random.Random) -> Sentence:
        """An entity, perhaps with a cue on either side."""
        kind = draw.choice(TYPES)
        words: list[str] = []
        for _ in range(draw.choice([1, 1, 2, 2, 3, 4])):
            if words and draw.random() < 0.2:
                words.append(draw.choice(self.links))
            name = _pick(draw, self.shared_names if draw.random() < 0.3 else self.names[kind])
            words.append(name.capitalize() if draw.random() < 0.95 else name)
        if draw.random() < 0.3:
            words.append(_pick(draw, self.heads[kind]).capitalize())
        entity = [(word, f"{'I' if position else 'B'}-{kind}") for position, word in enumerate(words)]
        before = [(_pick(draw, self.before[kind]), "O")] if draw.random() < 0.6 else []
        after = [(_pick(draw, self.after[kind]), "O")] if draw.random() < 0.5 else []
        return before + entity + after


def _pick(draw: random.Random, words: list[str]) -> str:
    """Early words are far likelier than late ones, so that many held-out words are not in the training set."""
    return words[int(len(words) * draw.random() ** 2)]


def check_form(found: object, sentences: list[list[str]], labels: list[str]) -> None:
    """Raise AssertionError unless `found` has one of the `labels` for each word."""
    if not isinstance(found, list | tuple) or len(found) != len(sentences):
        raise AssertionError(f"It should return a list of {len(sentences)} lists of labels, one for each sentence.")
    for words, row in zip(sentences, found):
        if not isinstance(row, list | tuple) or len(row) != len(words):
            raise AssertionError(f"The sentence {words} should get a list of {len(words)} labels.")
        if not all(isinstance(label, str) and label in labels for label in row):
            raise AssertionError(f"Each label should be one of the strings {labels}, but {words} gets others.")


def strict_f1(gold: list[list[str]], found: list[list[str]]) -> float:
    """In percent. An entity opens only at a B- label, and counts only with the right type and both ends."""

    def entities(rows: list[list[str]]) -> set[tuple[int, int, str, int]]:
        return {
            (number, start, label, len(list(itertools.takewhile(f"I{label[1:]}".__eq__, row[start + 1 :]))))
            for number, row in enumerate(rows)
            for start, label in enumerate(row)
            if label.startswith("B-")
        }

    wanted, given = entities(gold), entities(found)
    return 200 * len(wanted & given) / (len(wanted) + len(given))


def score(tagger: Callable[..., list[list[str]]], seed: int) -> float:
    """The strict F1 of a `best_tagger` on one language, to a tenth. It is given neither the seed nor the answers."""
    language = Language(seed)
    held_out = language.sentences(HELD_OUT, "held out")
    sentences = [[word for word, _ in sentence] for sentence in held_out]
    found = tagger(list(LABELS), language.sentences(TRAINING, "training"), [list(words) for words in sentences])
    check_form(found, sentences, LABELS)
    return round(strict_f1([[label for _, label in sentence] for sentence in held_out], found), 1)


def main() -> None:
    from contest import best_tagger

    parser = argparse.ArgumentParser(description="Score your best_tagger on made-up languages.")
    parser.add_argument("--languages", type=int, default=3, help="how many to try (default: 3)")
    seeds = range(parser.parse_args().languages)
    print("A training sentence:", *(f"{word}/{label}" for word, label in Language(0).sentences(1, "training")[0]))
    print("Strict F1 needed:", ", ".join(f"{bar} to beat {baseline}" for baseline, bar in BARS.items()))
    for seed in seeds:
        start = time.process_time()
        try:
            f1 = score(best_tagger, seed)
        except NotImplementedError:
            raise SystemExit("Write best_tagger in contest.py first, and all that it calls.") from None
        passed = sum(f1 >= bar for bar in BARS.values())
        print(f"Language {seed}: strict F1 {f1}, beats {passed} of {len(BARS)}, {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    main()
