"""Given code: a small tokenizer in the manner of WordPiece, for the experiment."""

from collections import Counter
from collections.abc import Iterable

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
PAD, UNK, CLS, SEP = range(len(SPECIAL))
LONGEST_PIECE = 16
MOST_PIECES = 12  # A word that needs more, such as a web address, is read as one [UNK].


class Tokenizer:
    """Its pieces are the frequent words, and the frequent beginnings and endings of the other words."""

    def __init__(self, words: Iterable[str], least: int = 5) -> None:
        counts = Counter(words)
        pieces = {word for word, count in counts.items() if count >= least}
        rare = [word for word in counts if word not in pieces]
        affixes = Counter(piece for word in rare for n in (2, 3, 4) for piece in (word[:n], "##" + word[-n:]))
        pieces |= {piece for piece, count in affixes.items() if count >= least}
        pieces |= {mark + character for word in counts for character in word for mark in ("", "##")}
        self.ids = {piece: index for index, piece in enumerate(SPECIAL + sorted(pieces - set(SPECIAL)))}

    def split(self, word: str) -> list[int]:
        """Take the longest known piece again and again, as in `playing` -> `play`, `##ing`."""
        ids: list[int] = []
        while word:
            mark = "##" if ids else ""
            lengths = [n for n in range(1, LONGEST_PIECE + 1) if self.ids.get(mark + word[:n], PAD) > SEP]
            if not lengths or len(ids) == MOST_PIECES:
                return [UNK]
            ids.append(self.ids[mark + word[: lengths[-1]]])
            word = word[lengths[-1] :]
        return ids or [UNK]

    def encode(self, words: list[str], limit: int = 128) -> list[tuple[list[int], list[int | None]]]:
        """Return (ids, word_ids) for each row. A sentence that does not fit in one goes on in the next."""
        rows: list[tuple[list[int], list[int]]] = [([], [])]
        for index, word in enumerate(words):
            pieces = self.split(word)
            if len(rows[-1][0]) + len(pieces) + 2 > limit:
                rows.append(([], []))
            rows[-1][0].extend(pieces)
            rows[-1][1].extend([index] * len(pieces))
        return [([CLS, *ids, SEP], [None, *word_ids, None]) for ids, word_ids in rows]
