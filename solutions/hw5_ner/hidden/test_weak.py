import copy
import itertools
import re

from samples import picture

from seqcheck import exercise, expect

KINDS = ["PER", "ORG", "LOC", "creative-work"]


def expect_spans(words, found, expected):
    expect(found, expected, lambda: picture(words, expected, found))


def pick(rng, choices, count):
    return [choices[n] for n in rng.integers(len(choices), size=count)]


def check_dictionary(student, words, dictionary):
    text = " ".join(words)
    names = "|".join(map(re.escape, sorted(dictionary, key=len, reverse=True))) or "(?!)"
    expected = [
        (dictionary[match[0]], text.count(" ", 0, match.start()), text.count(" ", 0, match.end()) + 1)
        for match in re.finditer(rf"(?<!\S)(?:{names})(?!\S)", text)
    ]
    expect_spans(words, student.dictionary_spans(list(words), dict(dictionary)), expected)


def fresh_words(rng, count):
    """Different capitalised words, none of which holds another."""
    return [f"{'BDKLMRSTVZ'[n % 10]}a{'bdklmrstvz'[n // 10]}o" for n in rng.choice(100, count, replace=False)]


def typed(rng, names):
    return dict(zip(rng.permutation(names).tolist(), itertools.cycle(rng.permutation(KINDS).tolist())))


@exercise("dictionary_spans", at_most=0.2)
def test_longest_whole_name(student, rng):
    """The longest name wins, and a part of a word is no name"""
    a, b, c = fresh_words(rng, 3)
    dictionary = typed(rng, [a, f"{a} {b} {c}"])
    found = student.dictionary_spans(["so", a, b, c, "and", a + "n", "or", a, "too"], dictionary)
    expected = [(dictionary[f"{a} {b} {c}"], 1), (dictionary[a], 7)]
    expect([span[:2] for span in found], expected, "The type and the start of each span.")


@exercise("dictionary_spans", at_most=0.7)
def test_long_names(student, rng):
    """Names of 12 and 270 words, and a name at word 290 of a sentence"""
    a, b, c = fresh_words(rng, 3)
    short, long = [a] * 11 + [c], [b] * 269 + [c]
    check_dictionary(
        student, [*short, "and", *long, *["so"] * 7, c, "too"], typed(rng, [" ".join(short), " ".join(long), c])
    )


@exercise("dictionary_spans", weight=2)
def test_names(student, rng):
    """Names of one to seven words, repeated, touching, and at both ends"""
    a, b, c, *long = fresh_words(rng, 10)
    dictionary = typed(rng, [a, f"{b} of {c}", " ".join(long)])
    for words in ([a, "saw", b, "of", c, "and", a], [*long, a, a, b, "of", c], ["the", b, "of", a, *long[:6]]):
        check_dictionary(student, words, dictionary)


@exercise("dictionary_spans", weight=3)
def test_competing(student, rng):
    """Names that start alike, lie inside others, or overlap"""
    a, b, c, d = fresh_words(rng, 4)
    for names in ([a, f"{a} {b} {c}", b], [f"{a} {b}", f"{b} {c} {d}", d], [a, f"{a} {b} {d}", c]):
        check_dictionary(student, ["so", a, b, c, d], typed(rng, names))
    for _ in range(10):
        names = [" ".join(pick(rng, [a, b, c], length)) for length in (1, 2, 2, 2, 3, 3, 4)]
        check_dictionary(student, pick(rng, [a, b, c], 12), typed(rng, names))


@exercise("dictionary_spans", weight=2)
def test_exact(student, rng):
    """Only whole words match, in the same case, whatever their characters"""
    a, b = fresh_words(rng, 2)
    dictionary = typed(rng, [a, f"{b} {a}", "C++", "U.S.", "eBay", "café"])
    words = [a.lower(), a + "n", "x" + a, a.upper(), b, a + "s", "C++", "UxSx", "U.S.", a + "-" + b, "eBay", "café", a]
    check_dictionary(student, words, dictionary)


@exercise("dictionary_spans", promises=True)
def test_empty_dictionary(student, rng):
    """An empty sentence or dictionary, and unchanged arguments"""
    a, b = fresh_words(rng, 2)
    for words, names in (([], [a]), ([a], []), ([], []), ([b, a, b], [a, f"{a} {b}"])):
        check_dictionary(student, words, typed(rng, names))


def check_cues(student, words, cues):
    shape = "".join("c" if word.lower() in cues else "N" if word[0] != word[0].lower() else "." for word in words)
    expected = [(cues[words[match.start() - 1].lower()], *match.span()) for match in re.finditer("(?<=c)N+", shape)]
    expect_spans(words, student.cue_spans(list(words), dict(cues)), expected)


def draw_cues(rng):
    cues = rng.choice(["in", "at", "dr", "near", "mrs", "from", "prof.", "via"], 3, replace=False).tolist()
    return cues, typed(rng, cues)


@exercise("cue_spans", at_most=0.2)
def test_whole_runs(student, rng):
    """A span takes in the whole run of name-like words, and no more"""
    (x, y, _), cues = draw_cues(rng)
    a, b, c = fresh_words(rng, 3)
    found = student.cue_spans([x, a, b, c, "met", a, "then", y, b, "too"], cues)
    # A slip at either end of a span changes both lengths alike.
    expect([kind for kind, _, _ in found], [cues[x], cues[y]], "The types of the spans.")
    first, second = (end - start for _, start, end in found)
    expect(first - second, 2, "The first run has three words, and the second has one.")


@exercise("cue_spans", at_most=0.7)
def test_long_runs(student, rng):
    """Runs of 12 and 270 words, and a cue at word 290 of a sentence"""
    (x, y, z), cues = draw_cues(rng)
    a, b = fresh_words(rng, 2)
    check_cues(student, [x, *[a] * 12, "so", y, *[b] * 270, *["so"] * 5, z, a, "too"], cues)


@exercise("cue_spans", weight=3)
def test_runs(student, rng):
    """Runs of names after a cue, at either end of the sentence, and names without a cue"""
    (x, y, z), cues = draw_cues(rng)
    a, b, c, d, e = fresh_words(rng, 5)
    for words in ([x, a, "and", y, b, c, "saw", d], [a, "went", z, a, b, c, d, e], [a, b, "of", x, c, x, c, "of", y]):
        check_cues(student, words, cues)


@exercise("cue_spans", weight=2)
def test_capital_cues(student, rng):
    """Cues in capitals, which also end a run"""
    (x, y, z), cues = draw_cues(rng)
    a, b = fresh_words(rng, 2)
    check_cues(student, [x.title(), a, b, y.title(), a, z, x.upper(), b], cues)
    for _ in range(8):
        check_cues(student, pick(rng, [x, y.title(), z.upper(), a, b, a, "the"], 12), cues)


@exercise("cue_spans", weight=2)
def test_name_like(student, rng):
    """Only a word's first character makes it name-like"""
    (x, _, _), cues = draw_cues(rng)
    (a,) = fresh_words(rng, 1)
    for word in ("NATO", "McKay", "Émile", "X", "eBay", "3M", ",", "town"):
        check_cues(student, [x, word, a, "or", x, a, word], cues)


@exercise("cue_spans", promises=True)
def test_no_spans(student, rng):
    """Cues without names, no words or no cues, and unchanged arguments"""
    (x, y, _), cues = draw_cues(rng)
    (a,) = fresh_words(rng, 1)
    for words, table in (([], cues), ([x], cues), ([x, a], {}), ([x, "the", a, x, y.title(), a], cues)):
        check_cues(student, words, table)


def check_vote(student, proposals, *min_votes):
    def votes(span):
        return sum(span in spans for spans in proposals)

    standing = sorted({span for spans in proposals for span in spans if votes(span) >= max([1, *min_votes])})
    expected = []
    while standing:  # `max` takes the first of equals, and the list is sorted by type
        winner = max(standing, key=lambda span: (votes(span), span[2] - span[1], -span[1]))
        standing = [span for span in standing if span[2] <= winner[1] or span[1] >= winner[2]]
        expected.append(winner)
    words = [str(t) for t in range(max((span[2] for spans in proposals for span in spans), default=0))]
    expect_spans(words, student.vote(copy.deepcopy(proposals), *min_votes), sorted(expected, key=lambda span: span[1]))


def scatter(rng, ballots):
    """Proposals in which each (type, start, end, votes) has its votes, moved by a random offset."""
    shift, proposals = int(rng.integers(1, 30)), [[] for _ in range(4)]
    for n in rng.permutation(len(ballots)):
        kind, start, end, votes = ballots[n]
        for function in rng.choice(4, votes, replace=False):
            proposals[function].append((kind, start + shift, end + shift))
    return proposals


@exercise("vote", at_most=0.2)
def test_disputes(student, rng):
    """Of spans that share a word, only the one with the most votes stays"""
    proposals = scatter(rng, [("LOC", 0, 2, 2), ("ORG", 1, 3, 3), ("PER", 2, 4, 2), ("ORG", 8, 10, 2)])
    winners = {span for spans in proposals for span in spans if span[0] == "ORG"}
    expect(sorted(map(tuple, student.vote(proposals))), sorted(winners), "The spans that stay, here sorted.")


@exercise("vote", at_most=0.75)
def test_many_votes(student, rng):
    """A long span that shares only its last word, 12 votes against 11, and over 100 spans"""
    end = int(rng.integers(270, 290))
    check_vote(student, [[("ORG", 0, end)]] * 2 + [[("PER", end - 1, end + 1)]])
    check_vote(student, [[("LOC", 0, 3)]] * 11 + [[("PER", 2, 4)]] * 12)
    check_vote(student, [[("PER", start, start + 1) for start in range(0, end, 2)]])


@exercise("vote", weight=2, at_most=0.6)
def test_majority(student, rng):
    """More votes win, and only exactly equal spans share votes"""
    check_vote(student, scatter(rng, [("LOC", 0, 4, 1), ("PER", 1, 2, 2), ("ORG", 6, 8, 3), ("ORG", 7, 10, 2)]))
    check_vote(student, scatter(rng, [("LOC", 0, 3, 2), ("ORG", 0, 3, 2), ("PER", 2, 4, 3), ("PER", 6, 7, 1)]))


@exercise("vote", weight=2)
def test_ties(student, rng):
    """Ties go to the longer span, then the earlier, then by type, in any order of proposals"""
    for pair in (
        [("LOC", 0, 2, 1), ("PER", 1, 4, 1)],
        [("PER", 0, 2, 2), ("LOC", 1, 3, 2)],
        [("LOC", 0, 2, 1), ("ORG", 0, 2, 1)],
    ):
        spans = [span for found in scatter(rng, [*pair, ("ORG", 7, 8, 1)]) for span in found]
        for order in (spans, spans[::-1]):
            check_vote(student, [[span] for span in order])


@exercise("vote", weight=2)
def test_overlaps(student, rng):
    """Touching spans both stay, and a span that has lost blocks nothing"""
    check_vote(student, scatter(rng, [("PER", 0, 2, 1), ("PER", 2, 3, 3), ("PER", 3, 5, 2)]))
    check_vote(student, scatter(rng, [("LOC", 0, 2, 1), ("ORG", 1, 4, 2), ("PER", 3, 6, 3), ("LOC", 4, 5, 1)]))
    for _ in range(10):
        spans = sorted({(KINDS[k], a, a + n + 1) for k, a, n in rng.integers((2, 8, 3), size=(8, 3)).tolist()})
        check_vote(student, scatter(rng, [(*span, int(rng.integers(1, 4))) for span in spans]))


@exercise("vote", weight=2, at_most=0.6)
def test_min_votes(student, rng):
    """Thresholds from 1 to more than any span has"""
    proposals = scatter(rng, [("LOC", 0, 1, 1), ("ORG", 2, 4, 2), ("PER", 3, 4, 1), ("PER", 5, 6, 3)])
    for min_votes in (1, 2, 3, 4):
        check_vote(student, proposals, min_votes)


@exercise("vote", promises=True)
def test_abstaining(student, rng):
    """No functions, functions that abstain, and unchanged arguments"""
    start = int(rng.integers(2, 30))
    for proposals in ([], [[], []], [[], [("PER", start, start + 2), ("LOC", 0, 1)], [], []]):
        check_vote(student, proposals)
