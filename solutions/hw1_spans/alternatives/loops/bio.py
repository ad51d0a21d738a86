"""Index loops and state machines, as a beginner writes them, with a leftover print."""


def label_list(types):
    labels = ["O"]
    for kind in types:
        labels.append("B-" + kind)
        labels.append("I-" + kind)
    return labels


def is_valid_transition(previous, label):
    if label[0] != "I":
        return True
    if previous is None or previous == "O":
        return False
    return previous.split("-", 1)[1] == label.split("-", 1)[1]


def bio_encode(spans, seq_len):
    labels = []
    for kind, start, end in sorted(spans, key=lambda span: span[1]):
        if start < len(labels) or end <= start or end > seq_len:
            raise ValueError("bad span")
        while len(labels) < start:
            labels.append("O")
        labels.append("B-" + kind)
        while len(labels) < end:
            labels.append("I-" + kind)
    return labels + ["O"] * (seq_len - len(labels))


def bio_decode(labels):
    spans = []
    kind = start = None
    for i in range(len(labels)):
        if kind is not None and labels[i] != "I-" + kind:
            spans.append((kind, start, i))
            kind = None
        if labels[i][0] == "B":
            kind, start = labels[i][2:], i
    if kind is not None:
        spans.append((kind, start, len(labels)))
    print("decoded", len(spans), "spans")
    return spans


def is_valid_sequence(labels):
    return bio_encode(bio_decode(labels), len(labels)) == labels
