"""BIO labels: one label per token, and the spans that they stand for.

A label is "O", or "B-" or "I-" followed by a type. A type is any non-empty text, such as "PER" or "creative-work".
A span is (type, start, end), counted from 0, with the end exclusive. No function changes its arguments.
A sentence may have up to 2,000 tokens, a span may be as long as its sentence, and there may be 2,000 types.
"""


def label_list(types: list[str]) -> list[str]:
    """Return the 2K + 1 labels for K distinct entity types. A label's place in the list is its id.

    "O" comes first. Then each type, in the order given, has its "B-" label and its "I-" label. K may be 0.

    >>> label_list(["PER", "ORG"])
    ['O', 'B-PER', 'I-PER', 'B-ORG', 'I-ORG']
    """
    ### BEGIN SOLUTION
    return ["O"] + [f"{prefix}-{kind}" for kind in types for prefix in ("B", "I")]
    ### END SOLUTION


def is_valid_transition(previous: str | None, label: str) -> bool:
    """Return True if `label` may directly follow `previous`, and False if not.

    `previous` is None when `label` is on the first token of a sentence. "I-X" may follow only "B-X" or "I-X" of the
    same type X. "O" and every "B-" label may stand anywhere.

    >>> is_valid_transition("B-PER", "I-PER"), is_valid_transition("B-PER", "I-ORG")
    (True, False)
    """
    ### BEGIN SOLUTION
    if not label.startswith("I-"):
        return True
    kind = label[2:]
    return previous in (f"B-{kind}", f"I-{kind}")
    ### END SOLUTION


def bio_encode(spans: list[tuple[str, int, int]], seq_len: int) -> list[str]:
    """Return the `seq_len` labels of a sentence that has these spans.

    The first token of a span of type X is "B-X" and its other tokens are "I-X". Every other token is "O". Spans come
    in any order and may touch. There may be no spans, and `seq_len` may be 0.

    Raises ValueError if a span is empty (its end is not after its start), reaches outside the sentence, or shares a
    token with another span. A span that is listed twice shares its tokens with its copy.

    >>> bio_encode([("PER", 0, 2), ("ORG", 4, 5)], 6)
    ['B-PER', 'I-PER', 'O', 'O', 'B-ORG', 'O']
    """
    ### BEGIN SOLUTION
    labels = ["O"] * seq_len
    for kind, start, end in spans:
        if not 0 <= start < end <= seq_len:
            raise ValueError(f"{(kind, start, end)} is empty or outside a sentence of {seq_len} tokens")
        if any(label != "O" for label in labels[start:end]):
            raise ValueError(f"{(kind, start, end)} overlaps another span")
        labels[start] = f"B-{kind}"
        for position in range(start + 1, end):
            labels[position] = f"I-{kind}"
    return labels
    ### END SOLUTION


def bio_decode(labels: list[str]) -> list[tuple[str, int, int]]:
    """Return the spans of a sentence from left to right, by the strict rule.

    A span is a "B-X" and every "I-X" that directly follows it. Any other "I-" label is stray: it is in no span, and
    it is not an error. A type is any non-empty text. A sentence without spans, or without tokens, gives [].

    >>> bio_decode(["B-PER", "I-PER", "O", "I-LOC", "B-ORG", "O"])
    [('PER', 0, 2), ('ORG', 4, 5)]
    """
    ### BEGIN SOLUTION
    spans = []
    for start, label in enumerate(labels):
        if label.startswith("B-"):
            kind, end = label[2:], start + 1
            while end < len(labels) and labels[end] == f"I-{kind}":
                end += 1
            spans.append((kind, start, end))
    return spans
    ### END SOLUTION


def is_valid_sequence(labels: list[str]) -> bool:
    """Return True if every label may stand where it does, the first included, and False if not.

    "I-X" may stand only directly after "B-X" or "I-X" of the same type X. A sentence without tokens is valid.

    >>> is_valid_sequence(["B-PER", "I-PER", "O"]), is_valid_sequence(["O", "I-PER", "O"])
    (True, False)
    """
    ### BEGIN SOLUTION
    return all(is_valid_transition(previous, label) for previous, label in zip([None, *labels], labels))
    ### END SOLUTION
