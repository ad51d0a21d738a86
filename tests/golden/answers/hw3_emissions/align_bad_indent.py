# module=subwords.py exercise=align_labels bugs=1 kind=slip bug=syntax error: one line is indented by two spaces too few
def align_labels(word_ids, word_labels):
    seen = set()
    out = []
    for w in word_ids:
        fresh = w is not None and w not in seen
        out.append(word_labels[w] if fresh else IGNORE)
      seen.add(w)  # BUG
    return out
