# module=subwords.py exercise=align_labels bugs=1 kind=edge ta=0.75 bug=Takes the word labels one after another instead of by word index, which fails when a word has no piece.
def align_labels(word_ids, word_labels):
    remaining = iter(word_labels)
    aligned, done = [], set()
    for w in word_ids:
        if w is None or w in done:
            aligned.append(IGNORE)
        else:
            done.add(w)
            aligned.append(next(remaining))  # BUG
    return aligned
