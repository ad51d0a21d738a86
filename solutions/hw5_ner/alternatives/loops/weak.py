from bio import bio_encode


def dictionary_spans(words, dictionary):
    spans, free = [], 0
    for start in range(len(words)):
        best = None
        for name, kind in dictionary.items():
            parts = name.split(" ")
            if (
                start >= free
                and words[start : start + len(parts)] == parts
                and (not best or start + len(parts) > best[2])
            ):
                best = (kind, start, start + len(parts))
        if best:
            spans.append(best)
            free = best[2]
    return spans


def cue_spans(words, cues):
    spans, kind, start = [], None, 0
    for position, word in enumerate([*words, "."]):
        if word.lower() in cues or not word[:1].isupper():
            if kind is not None and position > start:
                spans.append([kind, start, position])
            kind, start = cues.get(word.lower()), position + 1
    return spans


def vote(proposals, min_votes=1):
    spans = [span for found in proposals for span in found]
    ranked = sorted(set(spans))
    ranked.sort(key=lambda span: span[1])
    ranked.sort(key=lambda span: (spans.count(span), span[2] - span[1]), reverse=True)
    kept = []
    for span in ranked:
        try:
            bio_encode([*kept, span], max(end for _, _, end in spans))
        except ValueError:
            continue
        if spans.count(span) >= min_votes:
            kept.append(span)
    return sorted(kept, key=lambda span: span[2])
