# module=subwords.py exercise=align_labels bugs=1 kind=idea ta=0.65 bug=Hands out the word labels one after another instead of by word index, which is wrong when a word has no piece.
def align_labels(word_ids, word_labels):
    remaining = iter(word_labels)  # BUG
    done = set()
    aligned = []
    for w in word_ids:
        if w is None or w in done:
            aligned.append(IGNORE)
        else:
            done.add(w)
            aligned.append(next(remaining))  # BUG
    return aligned
