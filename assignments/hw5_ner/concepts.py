"""Four questions on the ideas of this assignment."""


def concepts() -> dict[str, str | float]:
    """Return your answers as a dict with the keys "q1" to "q4": a letter, or a number for q3.

    q1. A CRF is trained without constraints, for a finite time, on valid BIO sequences only.
        What holds for its unconstrained Viterbi output?
        A. It is always valid, since the score of O -> I-PER has become minus infinity.
        B. It is always valid, since Viterbi searches only sequences seen in training.
        C. It can be invalid, since a large emission score can outweigh any finite transition.
        D. It can be invalid, but only on the first word.

    q2. You add 5 to every entry of a trained CRF's transition matrix, so that even O -> I-PER
        has a positive score. What happens to the probabilities of a sentence's tag sequences?
        A. None of them changes.
        B. Invalid sequences become more probable.
        C. They move closer to uniform.
        D. Sequences with more entities become more probable.

    q3. A CRF has all transitions 0. At every word of a sentence of 3 words, it gives its
        favourite label the probability 0.8. What is the sentence's least-confidence
        uncertainty? Answer to three decimals.

    q4. Your only labelling function is a dictionary that is always right, but knows half of
        the names. You label every other word O, and train on that. What should you expect on
        gold test data, against training on gold labels?
        A. The same scores, since no entity in the training data is wrong.
        B. Mainly lower precision, since the tagger learns to find too many names.
        C. More invalid sequences, since the weak labels are not valid BIO.
        D. Mainly lower recall, since the missed names are taught as non-entities.
    """
    raise NotImplementedError
