# module=subwords.py exercise=align_labels bugs=1 kind=slip ta=0.7 bug=word 0 is treated like None
def align_labels(word_ids, word_labels):
    aligned = []
    last = None
    for wid in word_ids:
        if not wid or wid == last:  # BUG
            aligned.append(IGNORE)
        else:
            aligned.append(word_labels[wid])
        last = wid
    return aligned
