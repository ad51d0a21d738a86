# Generated from solutions/hw5_ner/contest.py. Make changes there. [fa0ab831]
"""An open exercise: the best tagger that you can train."""


def best_tagger(
    labels: list[str], training: list[list[tuple[str, str]]], sentences: list[list[str]]
) -> list[list[str]]:
    """Train any tagger on `training`, and return its labels for each of `sentences`.

    `labels` are the BIO labels, with "O" first. A training sentence is a list of (word, label),
    and each of `sentences` is a list of words. No sentence is empty. The result has a list for
    each sentence, with one of `labels` for each word. You may change the arguments.

    Each of the three hidden tests makes up a language as `practice.py` does, gives you 500
    training sentences and 1,000 to label, and compares your strict entity F1 with a bar from
    `practice.BARS`. Work that misses the lowest bar earns nothing. The F1 in the test with the
    highest bar is the one that is ranked. Run `python practice.py` to see where you stand.

    The budget is 40 seconds of processor time for those three calls and the visible test's
    together. The grading machine may be slower than yours, so aim at 5 seconds a call. Seed
    any generator that you make, so that your score is the same each time.

    The visible test checks only the form of the result. Its sentences have at most two words
    and its types are PER and LOC, so that the stand-ins for your earlier modules can cope.

    Example: if "Ada" is always B-PER in training and "sings" is always O, the sentences
    `[["Ada", "sings"]]` should get `[["B-PER", "O"]]`.
    """
    raise NotImplementedError
