# module=subwords.py exercise=labels_to_words bugs=1 kind=slip ta=0.85 bug=The if statement has no colon, so the module does not parse.
def labels_to_words(word_ids, piece_labels):
    first = {}
    for wid, lab in zip(word_ids, piece_labels):
        if wid is not None and wid not in first  # BUG
            first[wid] = lab
    return list(first.values())
