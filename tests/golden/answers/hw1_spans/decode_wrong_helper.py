# module=bio.py exercise=bio_decode bugs=1 kind=slip bug=its own helper cuts a type at the second hyphen
def type_of(label):
    return label.split("-")[1]  # BUG


def bio_decode(labels):
    spans = []
    for position, label in enumerate(labels):
        if label.startswith("B-"):
            spans.append([type_of(label), position, position + 1])
        elif label.startswith("I-") and spans:
            kind, _, end = spans[-1]
            if end == position and kind == type_of(label):
                spans[-1][2] += 1
    return [tuple(span) for span in spans]
