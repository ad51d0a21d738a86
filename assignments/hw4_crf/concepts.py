# Generated from solutions/hw4_crf/concepts.py. Make changes there. [eced1aca]
"""Four questions on conditional random fields."""


def concepts() -> dict[str, str | float]:
    """Return your answers as a dict with the keys "q1" to "q4". Each is a letter, such as "e", or a number.

    q1. A CRF is trained on valid BIO sequences only, and decodes without constraints. Can it output `O I-PER`?
        (a) No: training takes the score of that transition to minus infinity.
        (b) No: Viterbi considers only transitions that occurred in training.
        (c) Yes: the learned score is finite, and strong enough emissions outweigh it.
        (d) Yes, but only where two paths tie.

    q2. At one token the best paths ending in `O`, `B-LOC` and `I-LOC` score 6.0, 4.5 and 2.0. The transitions from
        those three labels into `I-LOC` are -4.0, 1.0 and 2.5. The next token's emission for `I-LOC` is 1.5. What is
        the score of the best path that ends in `I-LOC` at that next token? Give a number.

    q3. You add 5 to every entry of the transition matrix. For a sentence of 4 tokens, what happens?
        (a) log Z rises by 20, and the loss stays the same.
        (b) log Z rises by 15, and the loss stays the same.
        (c) log Z and the loss both rise by 15.
        (d) log Z stays the same, and the best path may change.

    q4. A decoder returns the best path and its score on the sentence `Alice Smith left` in the README. What have you
        learned about how it finds the path?
        (a) It follows back-pointers.
        (b) It takes transitions into account when it chooses.
        (c) It compares every path, one way or another.
        (d) None of these: the highest emission of each token gives the same path.
    """
    raise NotImplementedError
