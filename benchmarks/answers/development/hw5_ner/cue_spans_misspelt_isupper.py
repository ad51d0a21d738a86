# module=weak.py exercise=cue_spans bugs=1 kind=slip ta=0.8 bug=Calls is_upper instead of isupper, which fails whenever a word follows a cue.
def cue_spans(words, cues):
    out = []
    for i, w in enumerate(words):
        if w.lower() not in cues:
            continue
        end = i + 1
        while end < len(words) and words[end][0].is_upper() and words[end].lower() not in cues:  # BUG
            end += 1
        if end > i + 1:
            out.append((cues[w.lower()], i + 1, end))
    return out
