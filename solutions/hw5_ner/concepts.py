"""Four questions on the ideas of this assignment."""


def concepts() -> dict[str, str | float]:
    """Return your answers as a dict with the keys "q1" to "q4": a letter, or a number for q3.

    q1. A batch pads its tags with 0, the id of O. You forget to give the CRF's loss the mask.
        What becomes of a short sentence that ends in I-PER, in a batch with longer ones?
        A. Its loss is as before, since the encoder's attention already ignores padding.
        B. Its loss is infinite, since BIO forbids the step I-PER -> O.
        C. It teaches the CRF a step I-PER -> O that the sentence does not have.
        D. Its last word is taught the label O instead of I-PER.

    q2. For one sentence, a tagger's best sequence without constraints happens to be valid BIO,
        and no other ties with it. What does constrained decoding return?
        A. Always that same sequence.
        B. Perhaps another sequence, with a higher score.
        C. Perhaps another sequence, with a lower score.
        D. Always the sequence that greedy decoding gives.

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
    ### BEGIN SOLUTION
    return {"q1": "C", "q2": "A", "q3": 0.488, "q4": "D"}
    ### END SOLUTION
