"""Labels belong to words, but an encoder reads word pieces. These functions go from one to the other.

Both take `word_ids`, which says for each piece which word it came from, counting words from 0:

    pieces     [CLS]  Alice  play  ##ing  [SEP]
    word_ids   None   0      1     1      None

None marks a special token or padding. There may be any number of them before, between and after the words.
The pieces of one word are neighbours, and word indices never decrease. A word can have no piece at all,
because it was cut off or the tokenizer dropped it, so indices can skip, start above 0 or stop early.
A sentence may have over 1,000 pieces.
"""

IGNORE = -100  # the label of a piece that the loss leaves out


def align_labels(word_ids: list[int | None], word_labels: list[int]) -> list[int]:
    """Return one label for each piece, given one label id for each word.

    The first piece of word i gets `word_labels[i]`. Its later pieces get IGNORE, and so does every None.
    No pieces give []. The arguments are left unchanged.

    Example: `align_labels([None, 0, 1, 1, None], [1, 0])` is [-100, 1, 0, -100, -100].
    """
    ### BEGIN SOLUTION
    labels = []
    previous = None
    for word in word_ids:
        if word is None or word == previous:
            labels.append(IGNORE)
        else:
            labels.append(word_labels[word])
        previous = word
    return labels
    ### END SOLUTION


def labels_to_words(word_ids: list[int | None], piece_labels: list[int]) -> list[int]:
    """Return one label for each word that has a piece, in order: the label of its first piece.

    `piece_labels` is as long as `word_ids`. It may be labels for training, or a model's
    predictions, which have a real label even at special tokens and later pieces.
    No words give []. The arguments are left unchanged.

    Example: `labels_to_words([None, 0, 1, 1, None], [5, 1, 0, 2, 5])` is [1, 0].
    """
    ### BEGIN SOLUTION
    labels = []
    previous = None
    for word, label in zip(word_ids, piece_labels):
        if word is not None and word != previous:
            labels.append(label)
        previous = word
    return labels
    ### END SOLUTION
