# module=weak.py exercise=dictionary_spans bugs=1 kind=idea ta=0.6 bug=Places the longest names first anywhere in the sentence instead of reading from the left.
def dictionary_spans(words, dictionary):
    matches = []
    for name, kind in dictionary.items():
        parts = name.split(" ")
        for i in range(len(words) - len(parts) + 1):
            if words[i : i + len(parts)] == parts:
                matches.append((kind, i, i + len(parts)))
    matches.sort(key=lambda m: (m[1] - m[2], m[1]))  # BUG
    used = [False] * len(words)
    spans = []
    for kind, s, e in matches:
        if not any(used[s:e]):
            used[s:e] = [True] * (e - s)
            spans.append((kind, s, e))
    return sorted(spans, key=lambda m: m[1])
