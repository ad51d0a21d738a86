"""Seeded synthetic sentences for named entities and parts of speech.

A sentence is a list of (word, tag). The same arguments give the same sentences on every machine. The data is small
enough to learn in seconds, yet a table of words is not enough for it: many words have several tags, entities touch
each other, and held-out sentences have words that no training sentence has.
"""

import random

Sentence = list[tuple[str, str]]

TYPES = ["PER", "ORG", "LOC"]
LABELS = ["O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC"]

# Invented words start with one of these. No onset is in both sets, and no listed word is spelt like an invented one.
_ONSETS = {False: "bl dr fl gl kr pl sn tr", True: "br fr gr kl sk zw"}
# The chance that a name or an open-class word is invented. Training has a few, so that rare words exist there too.
_INVENTED = {False: 0.08, True: 0.2}

# Each table maps a symbol to its choices, separated by "|". Symbols are in capitals; anything else is a word.
_NER_RULES = {
    "SENTENCE": "CLAUSE .|CLAUSE .|CLAUSE WHEN .|WHEN , CLAUSE .|CLAUSE and CLAUSE .|PER said that CLAUSE .",
    "CLAUSE": "PER works at ORG|PER works at ORG in LOC|PER MOVED to LOC|PER MOVED from LOC to LOC|PER met PER"
    "|ORG hired PER|ORG opened a THING in LOC|ORG bought ORG|the THING in LOC closed|PER praised ANY"
    "|ANY was in the news|the THING wrote about ANY|ORG sent PER PER 's THING|PER showed PER LOC"
    "|in LOC PER met PER|at ORG PER runs the THING|PER sold ORG ORG|PER lives in LOC LOC"
    "|the price of the THING rose|the THING of the THING closed|the Board met in May|PER runs the Board",
    "ANY": "PER|ORG|LOC",
    "MOVED": "moved|flew|drove",
    "THING": "bank|office|shop|school|paper|museum|team",
    "WHEN": "today|yesterday|last week|in May|in April|on Monday|on Friday",
}
_NAME_RULES = {
    "PER": "FIRST|LAST|FIRST LAST|FIRST LAST|FIRST LAST|FIRST FIRST LAST|FIRST van LAST",
    "ORG": "BRAND|BRAND|BRAND FIRM|LAST FIRM|PLACE FIRM|BRAND BRAND FIRM|Bank of PLACE|LAST and LAST|PLACE Board",
    "LOC": "PLACE|PLACE|PLACE|SIDE PLACE|SIDE PLACE|PLACE AREA|LAST AREA|SIDE PLACE AREA|Isle of PLACE",
    "FIRST": "Alice|John|Maria|Omar|Wei|Priya|May|April|Jordan|Victoria|Florence|Morgan",
    "LAST": "Smith|Chen|Garcia|Okafor|Novak|Hill|West|Ford|Washington|Lincoln|Jordan|Morgan",
    "BRAND": "Acme|Zenith|Orbit|Nimbus|Apex|Ford|Morgan|Amazon|Phoenix|Lincoln",
    "PLACE": "York|Paris|Lagos|Lima|Kyoto|Washington|Jordan|Victoria|Florence|Amazon|Phoenix|Lincoln",
    "FIRM": "Bank|Group|Labs|Motors|University",
    "SIDE": "New|North|West|Lake|Port",
    "AREA": "City|Hill|River|Valley",
}
_NAME_ENDINGS = {"FIRST": "a|ina|o", "LAST": "son|ez|ova", "BRAND": "ex|tron|ify", "PLACE": "ville|burg|ia"}

_POS_RULES = {
    "SENTENCE": "CLAUSE PUNCT|CLAUSE PUNCT|CLAUSE PLACE PUNCT|ADV CLAUSE PUNCT|CLAUSE CCONJ CLAUSE PUNCT"
    "|VERB THING PUNCT|WHO VERB SCONJ CLAUSE PUNCT",
    "CLAUSE": "WHO VERB THING|WHO VERB THING|WHO VERB ADV|WHO VERB PLACE|WHO AUX VERB THING|WHO ADV VERB THING"
    "|WHO VERB PART VERB THING|WHO VERB ADJ",
    "WHO": "PRON|PRON|THING|THING|THING",
    "THING": "DET NOUN|DET NOUN|DET ADJ NOUN|DET NOUN NOUN|DET ADJ ADJ NOUN|ADJ NOUN|NOUN|NUM NOUN|PROPN|PROPN PROPN",
    "PLACE": "ADP THING",
}
_POS_WORDS = {
    "NOUN": "dog|city|teacher|river|garden|movement|station|book|watch|fish|plan|light|duck|can|back|well|saw|will",
    "VERB": "see|take|find|visited|opened|carried|book|watch|fish|plan|light|duck|like|open|clean|saw|back",
    "ADJ": "old|small|green|careful|famous|light|open|clean|fast|early|back",
    "ADV": "often|never|slowly|quietly|well|fast|early|back",
    "PROPN": "Alice|Omar|Smith|Paris|Lagos|May|Will|Rose",
    "DET": "the|the|the|a|a|this|that|her",
    "PRON": "we|they|you|I|this|that",
    "ADP": "in|on|with|near|to|like|before",
    "AUX": "can|will|may|must",
    "NUM": "two|three|ten|12|40",
    "CCONJ": "and|but",
    "SCONJ": "that|before|because",
    "PART": "to",
    "PUNCT": ".|.|.|!",
}
_POS_ENDINGS = {
    "NOUN": "tion|ment|ness|er|s",
    "VERB": "ed|ed|ize|ify|s",
    "ADJ": "ous|ful|able|er",
    "ADV": "ly",
    "PROPN": "son|ia|ton|er",
}


class _Writer:
    """Draws sentences from the tables above."""

    def __init__(self, seed: int, held_out: bool) -> None:
        self.held_out = bool(held_out)
        self.random = random.Random(f"{seed} {self.held_out}")

    def pick(self, choices: str) -> str:
        return self.random.choice(choices.split("|"))

    def expand(self, symbol: str, rules: dict[str, str], endings: dict[str, str]) -> list[str]:
        """Rewrite a symbol until no rule applies. A symbol that has endings is sometimes an invented word."""
        if symbol in endings and self.random.random() < _INVENTED[self.held_out]:
            onset = self.random.choice(_ONSETS[self.held_out].split())
            return [onset + self.pick("a|e|i|o|u") + self.pick("b|d|l|m|n|p|v|z") + self.pick(endings[symbol])]
        if symbol not in rules:
            return [symbol]
        return [word for part in self.pick(rules[symbol]).split() for word in self.expand(part, rules, endings)]

    def ner(self) -> Sentence:
        sentence = []
        for symbol in self.expand("SENTENCE", _NER_RULES, {}):
            if symbol in TYPES:
                first, *rest = self.expand(symbol, _NAME_RULES, _NAME_ENDINGS)
                sentence.append((first.capitalize(), f"B-{symbol}"))
                sentence += [
                    (word if word in ("of", "and", "van") else word.capitalize(), f"I-{symbol}") for word in rest
                ]
            else:
                sentence.append((symbol if sentence else symbol.capitalize(), "O"))
        return sentence

    def pos(self) -> Sentence:
        sentence: Sentence = []
        for tag in self.expand("SENTENCE", _POS_RULES, {}):
            (word,) = self.expand(tag, _POS_WORDS, _POS_ENDINGS)
            sentence.append((word.capitalize() if tag == "PROPN" or not sentence else word, tag))
        return sentence


def ner_sentences(n: int, seed: int, held_out: bool = False) -> list[Sentence]:
    """Return `n` sentences with valid BIO tags from `LABELS`. `held_out` mixes in names that training never has."""
    writer = _Writer(seed, held_out)
    return [writer.ner() for _ in range(n)]


def pos_sentences(n: int, seed: int, held_out: bool = False) -> list[Sentence]:
    """Return `n` sentences with 14 part-of-speech tags. `held_out` mixes in words that training never has.

    The ending of an invented word, and its capital, hint at its tag.
    """
    writer = _Writer(seed, held_out)
    return [writer.pos() for _ in range(n)]
