# Generated from solutions/hw2_hmm/concepts.py. Make changes there. [2fa6d960]
"""Four questions on hidden Markov models."""


def concepts() -> dict[str, str | int]:
    """Return your answers, as in {"paths": 0, "ratio": "x", "zero": "x", "unseen": "x"}.

    paths: A model has 3 tags. How many tag sequences does the forward algorithm sum over for a sentence of 5 words?
        Answer with a number.

    ratio: For one sentence, Viterbi gives the score v and the forward algorithm gives f. What is exp(v - f)?
        a. The probability of the words, given the best tags.
        b. The share of tokens that Viterbi is expected to tag correctly.
        c. Always 1, since the two are one recursion.
        d. The probability of the best tags, given the words.

    zero: A model is fitted with alpha = 0. Every word of a new sentence occurs in the training data.
        Can the forward algorithm give -inf for it?
        a. No: each word has a tag that can emit it.
        b. Yes: every tag sequence that can emit the words may need a start, transition or stop that was never seen.
        c. Yes, and it always does unless the whole sentence occurs in the training data.
        d. Only if the sentence is so long that its probability underflows.

    unseen: A model is fitted with alpha = 0.1. Which tag has the highest P("<unk>" | tag)?
        a. The tag with the most training tokens.
        b. The tag with the most different words.
        c. The tag with the fewest training tokens.
        d. None: it is the same for all tags.
    """
    raise NotImplementedError
