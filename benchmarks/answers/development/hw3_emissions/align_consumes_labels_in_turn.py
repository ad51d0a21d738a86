# module=subwords.py exercise=align_labels bugs=1 kind=edge ta=0.8 bug=takes the labels in turn, which goes wrong when a word has no piece
def align_labels(word_ids, word_labels):
    labels = iter(word_labels)
    done = {None}
    result = [IGNORE] * len(word_ids)
    for position, word in enumerate(word_ids):
        if word not in done:
            done.add(word)
            result[position] = next(labels)  # BUG
    return result
