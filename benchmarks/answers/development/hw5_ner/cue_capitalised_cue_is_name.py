# module=weak.py exercise=cue_spans bugs=1 kind=slip ta=0.7 bug=a capitalised cue counts as name-like, so it is swallowed by the run before it
def cue_spans(words, cues):
    spans = []
    i = 0
    while i < len(words):
        kind = cues.get(words[i].lower())
        i += 1
        if kind is None:
            continue
        start = i
        while i < len(words) and words[i][0].isupper():  # BUG
            i += 1
        if i > start:
            spans.append((kind, start, i))
    return spans
