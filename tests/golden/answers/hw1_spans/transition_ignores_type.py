# module=bio.py exercise=is_valid_transition bugs=1 kind=idea bug=an I- may follow any entity, and a right decoder relies on it
def is_valid_transition(previous, label):
    if label[0] != "I":
        return True
    return previous is not None and previous != "O"  # BUG


def bio_decode(labels):
    spans = []
    for start, label in enumerate(labels):
        if label[0] == "B":
            end = start + 1
            while end < len(labels) and labels[end][0] == "I" and is_valid_transition(labels[end - 1], labels[end]):
                end += 1
            spans.append((label[2:], start, end))
    return spans
