"""Other ways to read and write spans: the lenient rule, BIOES labels, and semantic roles.

Labels, types and spans are as in bio.py: a type is any non-empty text. No function changes its arguments.
A sentence may have up to 2,000 tokens, and a span may be as long as its sentence.
"""

from bio import bio_decode, bio_encode, is_valid_sequence, is_valid_transition


def lenient_decode(labels: list[str]) -> list[tuple[str, int, int]]:
    """Return the spans of a sentence from left to right, by the lenient rule of the conlleval script.

    A span opens at every "B-X", and also at an "I-X" that does not directly follow "B-X" or "I-X". It takes in every
    "I-X" that directly follows. So every token that is not "O" is in a span. A sentence without tokens gives [].

    >>> lenient_decode(["B-PER", "I-PER", "O", "I-LOC", "B-ORG", "O"])
    [('PER', 0, 2), ('LOC', 3, 4), ('ORG', 4, 5)]
    """
    ### BEGIN SOLUTION
    repaired = [
        label if is_valid_transition(previous, label) else f"B-{label[2:]}"
        for previous, label in zip([None, *labels], labels)
    ]
    return bio_decode(repaired)
    ### END SOLUTION


def bio_to_bioes(labels: list[str]) -> list[str]:
    """Return the BIOES labels of the same spans, one label per token.

    A span of one token is "S-X". A longer span is "B-X", then "I-X" on any middle tokens, then "E-X" on its last
    token. "O" stays, and [] gives []. Raises ValueError if `labels` is not a valid BIO sequence.

    >>> bio_to_bioes(["B-PER", "I-PER", "I-PER", "O", "B-ORG", "O"])
    ['B-PER', 'I-PER', 'E-PER', 'O', 'S-ORG', 'O']
    """
    ### BEGIN SOLUTION
    if not is_valid_sequence(labels):
        raise ValueError("not a valid BIO sequence")
    bioes = list(labels)
    for kind, start, end in bio_decode(labels):
        bioes[end - 1] = f"S-{kind}" if end - start == 1 else f"E-{kind}"
    return bioes
    ### END SOLUTION


def bioes_to_bio(labels: list[str]) -> list[str]:
    """Return the BIO labels of the same spans: the inverse of `bio_to_bioes`.

    Each label is "O", or "B-", "I-", "E-" or "S-" followed by a type. [] gives [].

    Raises ValueError if `labels` is not a valid BIOES sequence. In a valid one, "I-X" and "E-X" directly follow "B-X"
    or "I-X", and every "B-X" and "I-X" is directly followed by "I-X" or "E-X", so no span is left unfinished.

    >>> bioes_to_bio(["B-PER", "I-PER", "E-PER", "O", "S-ORG", "O"])
    ['B-PER', 'I-PER', 'I-PER', 'O', 'B-ORG', 'O']
    """
    ### BEGIN SOLUTION
    prefixes = {"S": "B", "E": "I"}
    bio = [prefixes.get(label[0], label[0]) + label[1:] for label in labels]
    # A set of spans has one BIOES spelling, so the valid sequences are those that survive the round trip.
    if bio_to_bioes(bio) != labels:
        raise ValueError("not a valid BIOES sequence")
    return bio
    ### END SOLUTION


def role_labels(predicates: list[int], arguments: list[tuple[int, str, int, int]], seq_len: int) -> list[list[str]]:
    """Return one sequence of `seq_len` BIO labels per predicate, in the order of `predicates`.

    `predicates` holds the distinct positions, all within the sentence, of its one-token predicates. Each argument is
    (predicate, role, start, end): the position of one of those predicates, and a span whose type is the role.
    Arguments come in any order, and a predicate may have several with the same role.

    A predicate's sequence has "B-V" on the predicate itself, its own arguments as spans, and "O" elsewhere. A
    predicate without arguments still has a sequence. No predicates give [].

    An argument may overlap other predicates and their arguments. Raises ValueError if it is empty, reaches outside
    the sentence, covers its own predicate, or overlaps another argument of that predicate.

    In "Ada wants to leave", Ada wants (1) something, and is also the one to leave (3):

    >>> role_labels([1, 3], [(1, "A0", 0, 1), (3, "A0", 0, 1), (1, "A1", 2, 4)], 4)
    [['B-A0', 'B-V', 'B-A1', 'I-A1'], ['B-A0', 'O', 'O', 'B-V']]
    """
    ### BEGIN SOLUTION
    sequences = []
    for predicate in predicates:
        spans = [(role, start, end) for owner, role, start, end in arguments if owner == predicate]
        sequences.append(bio_encode([("V", predicate, predicate + 1), *spans], seq_len))
    return sequences
    ### END SOLUTION
