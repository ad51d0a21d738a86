# Generated from solutions/hw2_hmm/unknown.py. Make changes there. [8d491086]
"""A better model of unseen words: they behave like the rare training words that are spelt like them.

A corpus may have up to 2,000 sentences.
"""

from collections import Counter

from hmm import fit_hmm
from hmm_model import HMM, Sentence


def word_classes(word: str) -> list[str]:
    """Return the narrow class and the broad class of a non-empty word: ["<shape:ending>", "<shape>"].

    The ending is the last two characters (or the only one), in lower case. The shape is the first of these that fits:

        digit     any character is a digit
        symbol    the first character is not a letter
        capital   the first character is an upper-case letter
        lower     anything else

    Letters of every alphabet count, as in Python's string methods.

    >>> word_classes("Walking"), word_classes("MP3"), word_classes("#NLP")
    (['<capital:ng>', '<capital>'], ['<digit:p3>', '<digit>'], ['<symbol:lp>', '<symbol>'])
    """
    raise NotImplementedError


def fit_class_hmm(sentences: list[Sentence], alpha: float = 0.0, rare: int = 1) -> HMM:
    """Estimate an HMM whose tags also emit the classes of rare words.

    A word is rare if it occurs at most `rare` (0 or more) times in all of `sentences`, whatever its tags. Every token
    of a rare word counts as three emissions from its tag: the word itself, and each of its two `word_classes`.

    So `words` is the training words and the classes of the rare ones, sorted together, and then "<unk>". Each row of
    `log_emit` is (count + alpha) over its total across all of those. The tags, start, transitions and stop are exactly
    those of `fit_hmm(sentences, alpha)`. The sentences are as for `fit_hmm`, hold no word that is also the name of a
    class, and are left unchanged.

    >>> hmm = fit_class_hmm([[("dogs", "N"), ("fish", "V")], [("fish", "N")]])
    >>> hmm.words
    ['<lower:gs>', '<lower>', 'dogs', 'fish', '<unk>']
    >>> import numpy as np
    >>> np.exp(hmm.log_emit).round(2).tolist()
    [[0.25, 0.25, 0.25, 0.25, 0.0], [0.0, 0.0, 0.0, 1.0, 0.0]]
    """
    raise NotImplementedError
