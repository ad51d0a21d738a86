# Generated from solutions/hw3_emissions/concepts.py. Make changes there. [b9bd8837]
"""Four questions on the ideas of this assignment."""


def concepts() -> dict[str, int | str]:
    """Return your answers as a dict with the keys "window", "size", "pieces" and "padding".

    "window" (a number)
        A window tagger has one-hot features for the previous, current and next word, over a vocabulary of
        2,000 entries in all, and 50 spelling features of the current word. It tags 4 entity types in BIO.
        How many parameters does it have?

    "size" (a number)
        `TinyBertNER()` has 81,991 parameters. How many has `TinyBertNER(vocab=300, heads=8, num_labels=9)`?

    "pieces" (a letter)
        Instead of giving later pieces -100, you can let them continue the word's label. A one-word
        organisation is split into three pieces. Which labels keep it one entity that covers the whole word?
        A  B-ORG B-ORG B-ORG
        B  B-ORG O O
        C  I-ORG I-ORG I-ORG
        D  B-ORG I-ORG I-ORG

    "padding" (a letter)
        A model sets `padding_idx=0`, and its loss leaves out padded positions, but its attention has no mask.
        You add padding to the end of a sentence. What happens to the scores of the real tokens?
        A  Nothing, because the embedding of padding is zero.
        B  They can change, because padded positions take a share of the attention.
        C  Nothing, because the loss never looks at padding.
        D  They can change in training mode, but not in evaluation mode.

    The form is {"window": 123, "size": 456, "pieces": "X", "padding": "X"}.
    """
    raise NotImplementedError
