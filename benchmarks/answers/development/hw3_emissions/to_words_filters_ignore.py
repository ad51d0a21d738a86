# module=subwords.py exercise=labels_to_words bugs=1 kind=idea ta=0.35 bug=keeps every label that is not IGNORE, which fails on a model's predictions
def labels_to_words(word_ids, piece_labels):
    return [lab for w, lab in zip(word_ids, piece_labels) if w is not None and lab != IGNORE]  # BUG
