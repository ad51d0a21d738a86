"""Given, for the experiment: sorts a tagger's mistakes into kinds, and writes them up as one web page."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from bio import bio_decode
from corpora import Corpus
from fitting import Fitted
from synthetic import Sentence
from trained import Span, find_entities

DRAWN = 3  # sentences for each kind of error
SCORES = ["Gold entities", "Precision %", "Recall %", "Strict F1 %"]
OUTCOMES = {
    "right": "A predicted entity has the same type and the same words.",
    "wrong type": "A predicted entity has the same words, but another type.",
    "wrong boundary": "A predicted entity of the same type overlaps it, but starts or ends elsewhere.",
    "wrong type and boundary": "Only predicted entities of other types overlap it, and none has the same words.",
    "missed": "No predicted entity overlaps it.",
    "spurious": "A predicted entity that overlaps no gold one.",
}
STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; color: #1c2330; background: white; max-width: 62rem; margin: 2rem auto;
  padding: 0 1rem }
h2 { margin-top: 2rem }
table { border-collapse: collapse; display: block; overflow-x: auto }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #d9dde4; text-align: right }
th:first-child, td:first-child { text-align: left }
@media (max-width: 30rem) { th, td { padding: .25rem .3rem; font-size: .85rem } }
.sentence { display: flex; flex-wrap: wrap; row-gap: .7rem; padding: .8rem 0; border-top: 1px solid #d9dde4 }
.sentence > div { display: grid; grid-template-rows: 1.35rem auto 1.35rem; max-width: 100% }
.word { padding: .1rem .2rem; overflow-wrap: anywhere }
.bar, .key { font-size: .75rem; line-height: 1.35rem; padding: 0 .3rem; white-space: nowrap }
.key { color: #555e6e; text-align: right }
.right { background: #d3e6f7 }
.wrong { background: #fbd2ad; font-weight: 600 }
.first { border-left: 2px solid #1c2330; margin-left: .15rem }
"""


@dataclass
class Tagged:
    words: list[str]
    gold: list[Span]
    predicted: dict[Span, float]  # with the CRF's confidence

    def mistakes(self) -> int:
        return len(set(self.gold) ^ set(self.predicted))

    def name(self, span: Span) -> tuple[str, ...]:
        return tuple(self.words[span[1] : span[2]])

    def outcomes(self) -> list[tuple[Span, str]]:
        """Each gold entity and each spurious one, with its key of OUTCOMES."""
        spurious = [(span, "spurious") for span in self.predicted if not overlapping(span, self.gold)]
        return [(span, outcome(span, self.predicted)) for span in self.gold] + spurious


def overlapping(span: Span, others: Iterable[Span]) -> list[Span]:
    return [other for other in others if span[1] < other[2] and other[1] < span[2]]


def outcome(gold: Span, predicted: Iterable[Span]) -> str:
    """What became of one gold entity, as a key of OUTCOMES."""
    near = overlapping(gold, predicted)
    if not near:
        return "missed"
    if gold in near:
        return "right"
    if any(span[1:] == gold[1:] for span in near):
        return "wrong type"
    return "wrong boundary" if any(span[0] == gold[0] for span in near) else "wrong type and boundary"


def count_outcomes(sentences: list[Tagged]) -> Counter[str]:
    return Counter(kind for sentence in sentences for _, kind in sentence.outcomes())


def names_in(sentences: list[Sentence]) -> set[tuple[str, ...]]:
    spans = ((s, span) for s in sentences for span in bio_decode([tag for _, tag in s]))
    return {tuple(word for word, _ in s[start:end]) for s, (_, start, end) in spans}


def write_page(path: Path, fitted: Fitted, corpus: Corpus, encoder: str) -> None:
    """Analyse the dev sentences. Studying the test set's mistakes would spoil it as a test."""
    sentences = []
    for sentence in corpus.dev:
        words, tags = [word for word, _ in sentence], [tag for _, tag in sentence]
        predicted = find_entities(fitted.tagger, fitted.read(words))
        sentences.append(Tagged(words, bio_decode(tags), predicted))
    subject = f"{encoder} with the CRF and its constraints, on {len(sentences)} dev sentences ({corpus.name})"
    path.write_text(page(subject, sentences, corpus.train), "utf-8")


def page(subject: str, sentences: list[Tagged], train: list[Sentence]) -> str:
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Where your tagger goes wrong</title><style>{STYLE}</style>
<h1>Where your tagger goes wrong</h1>
<p>{escape(subject)}. The test sentences are left out, so that what you learn here cannot flatter your test score.
Scores are strict: an entity counts only if its type, start and end are all right.</p>
<h2>Scores by type</h2>
{by_type(sentences)}
<h2>Boundary errors and type errors</h2>
{by_outcome(sentences)}
<p>Each gold entity has one of the first five outcomes.</p>
<ul>{"".join(f"<li><strong>{name}:</strong> {meaning}</li>" for name, meaning in OUTCOMES.items())}</ul>
<h2>Seen and unseen names</h2>
<p>A name is seen if the same words are an entity, of any type, in a training sentence.</p>
{by_familiarity(sentences, train)}
<h2>Examples of each kind of error</h2>
<p>Gold entities are drawn above the words, and predicted ones below, with the CRF's confidence.
<span class="bar right first">Blue</span> ones agree, and <span class="bar wrong first">✗ orange</span> ones do not.</p>
{gallery(sentences) or "<p>The tagger made no mistakes on these sentences.</p>"}
</html>
"""


def examples(sentences: list[Tagged], kind: str) -> list[Tagged]:
    """A few sentences with this kind of error, each about other names. Those with little else wrong come first."""
    chosen, shown = list[Tagged](), set[tuple[str, ...]]()
    for sentence in sorted(sentences, key=lambda s: (s.mistakes(), len(s.words))):
        names = {sentence.name(span) for span, found in sentence.outcomes() if found == kind}
        if names - shown and len(chosen) < DRAWN:
            chosen.append(sentence)
            shown |= names
    return chosen


def gallery(sentences: list[Tagged]) -> str:
    counts, parts = count_outcomes(sentences), []
    for kind in OUTCOMES:
        if kind != "right" and counts[kind]:
            parts += [f"<h3>{kind.capitalize()} ({counts[kind]})</h3>", *map(drawing, examples(sentences, kind))]
    return "".join(parts)


def scores_by(sentences: list[Tagged], groups: list[str], group_of: Callable[[Tagged, Span], str]) -> list[list[str]]:
    """A row of SCORES for each group of entities."""
    gold = Counter(group_of(s, span) for s in sentences for span in s.gold)
    predicted = Counter(group_of(s, span) for s in sentences for span in s.predicted)
    hits = Counter(group_of(s, span) for s in sentences for span in s.gold if span in s.predicted)
    rows = []
    for group in groups:
        precision, recall = percent(hits[group], predicted[group]), percent(hits[group], gold[group])
        f1 = percent(2 * hits[group], gold[group] + predicted[group])
        rows.append([group, str(gold[group]), precision, recall, f1])
    return rows


def by_type(sentences: list[Tagged]) -> str:
    types = sorted({kind for s in sentences for kind, _, _ in [*s.gold, *s.predicted]})
    each = scores_by(sentences, types, lambda _, span: span[0])
    together = scores_by(sentences, ["all types"], lambda *_: "all types")
    return table(["Type", *SCORES], each + together)


def by_outcome(sentences: list[Tagged]) -> str:
    counts = count_outcomes(sentences)
    errors = counts.total() - counts["right"]
    rows = [[name, counts[name], "" if name == "right" else percent(counts[name], errors)] for name in OUTCOMES]
    return table(["Outcome", "Entities", "% of errors"], rows)


def by_familiarity(sentences: list[Tagged], train: list[Sentence]) -> str:
    names, words = names_in(train), {word for sentence in train for word, _ in sentence}
    groups = ["seen", "unseen, made of known words", "unseen, with a new word"]

    def group_of(sentence: Tagged, span: Span) -> str:
        name = sentence.name(span)
        return groups[0 if name in names else 1 if words.issuperset(name) else 2]

    return table(["Names", *SCORES], scores_by(sentences, groups, group_of))


def drawing(sentence: Tagged) -> str:
    """A column for each word, so that a long sentence can wrap with its spans still in line."""

    def bar(position: int, spans: Iterable[Span], confidences: dict[Span, float]) -> str:
        for span in spans:
            kind, start, end = span
            if start <= position < end:
                agrees = span in sentence.gold and span in sentence.predicted
                style = "right" if agrees else "wrong"
                if position > start:
                    return f'<span class="bar {style}"></span>'
                confidence = f" {confidences[span]:.0%}" if confidences else ""
                return f'<span class="bar {style} first">{"" if agrees else "✗ "}{escape(kind)}{confidence}</span>'
        return "<span></span>"

    columns = ['<span class="key">gold</span><span class="word">&nbsp;</span><span class="key">predicted</span>']
    for position, word in enumerate(sentence.words):
        above, below = bar(position, sentence.gold, {}), bar(position, sentence.predicted, sentence.predicted)
        columns.append(f'{above}<span class="word">{escape(word)}</span>{below}')
    return f'<div class="sentence">{"".join(f"<div>{column}</div>" for column in columns)}</div>\n'


def percent(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f}" if whole else "none"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(element: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{element}>{escape(str(cell))}</{element}>" for cell in cells) + "</tr>\n"

    return f"<table>{line('th', header)}{''.join(line('td', row) for row in rows)}</table>"
