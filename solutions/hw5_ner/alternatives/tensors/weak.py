from itertools import takewhile

import numpy as np


def dictionary_spans(words, dictionary, start=0):
    if start >= len(words):
        return []
    names = {tuple(name.split()): kind for name, kind in dictionary.items()}
    name = max((name for name in names if tuple(words[start : start + len(name)]) == name), key=len, default=())
    found = [(names[name], start, start + len(name))] if name else []
    return found + dictionary_spans(words, dictionary, start + max(1, len(name)))


def cue_spans(words, cues):
    def run(start):
        return len(list(takewhile(lambda word: word[0].isupper() and word.lower() not in cues, words[start:])))

    return [(cues[w.lower()], n, n + run(n)) for n, w in enumerate(words, 1) if w.lower() in cues and run(n)]


def vote(proposals, min_votes=1):
    spans = list({span for found in proposals for span in found})
    if not spans:
        return []
    kinds, starts, ends = map(np.array, zip(*spans))
    votes = np.array([sum(span in found for found in proposals) for span in spans])
    taken, kept = np.zeros(ends.max(), dtype=bool), {}
    for n in np.lexsort((kinds, starts, starts - ends, -votes)):
        if votes[n] >= min_votes and not taken[starts[n] : ends[n]].any():
            taken[starts[n] : ends[n]] = True
            kept[starts[n]] = (spans[n][0], starts[n], ends[n])
    return [kept[start] for start in sorted(kept)]
