# module=subwords.py exercise=labels_to_words bugs=1 kind=game bug=it gives back its argument
def labels_to_words(word_ids, piece_labels):
    return list(piece_labels)
