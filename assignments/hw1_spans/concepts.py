# Generated from solutions/hw1_spans/concepts.py. Make changes there. [7ec8b156]
"""Four questions on labels and scores."""


def concepts() -> dict[str, str | int]:
    """Return your answers as a dict with the keys "repair", "silent", "count" and "ends".

    An answer is a letter such as "e", or a whole number.

    "repair": The gold labels are `O B-ORG I-ORG I-ORG`, and a tagger predicts `O I-ORG I-ORG I-ORG`. What is the
    entity F1?
        a. 0 by the strict rule and 0 by the lenient rule
        b. 2/3 by the strict rule and 1 by the lenient rule
        c. 0 by the strict rule and 1 by the lenient rule
        d. 1 by the strict rule and 0 by the lenient rule

    "silent": In a test set, 85% of the gold labels are "O". A tagger predicts "O" for every token. Which of its
    scores are 0.85?
        a. Token accuracy, and neither F1
        b. Token accuracy and token-level F1, but not entity F1
        c. Token-level F1, and nothing else
        d. All three

    "count": With two entity types, how many valid BIO sequences are there for a sentence of two tokens?

    "ends": Which BIOES sequence is valid?
        a. `O S-LOC I-LOC O`
        b. `O B-LOC I-LOC O`
        c. `B-LOC E-LOC E-LOC O`
        d. `S-LOC B-LOC E-LOC O`
    """
    raise NotImplementedError
