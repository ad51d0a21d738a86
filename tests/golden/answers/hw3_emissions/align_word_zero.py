# module=subwords.py exercise=align_labels bugs=1 kind=slip bug=word 0 is taken for None
def align_labels(word_ids, word_labels):
    out = [IGNORE] * len(word_ids)
    for i, w in enumerate(word_ids):
        if w and (i == 0 or word_ids[i - 1] != w):  # BUG
            out[i] = word_labels[w]
    return out
