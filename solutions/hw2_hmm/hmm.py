"""Fit a hidden Markov model, sample from it, and score and tag sentences with it.

L is the number of tags, V of words (with "<unk>") and T of tokens. Logs are natural. No function changes its arguments.

A sentence may have up to 600 words, and a corpus or a sample up to 2,000 sentences. A probability in a model is 0 or at
least 1e-30, unless a docstring says otherwise. The precision of float32 is enough.

The examples use `toy`, the README's model. To try them, run `python` in this folder and enter:

    from hmm import *
    from tests.hmm_examples import toy_model
    toy = toy_model()
"""

from collections.abc import Callable

import numpy as np
from hmm_model import HMM, UNK, Sentence, log_sum_exp


def fit_hmm(sentences: list[Sentence], alpha: float = 0.0) -> HMM:
    """Estimate an HMM by counting, with `alpha` (0 or more) added to every count.

    `sentences` holds at least one sentence, each a non-empty list of (word, tag), and never the word "<unk>".
    In the result, `tags` is the sorted tags, and `words` is the sorted words and then "<unk>". Case matters.
    Each distribution is (count + alpha) divided by the total of those over its outcomes:

        log_start (L)                    the first tag of a sentence: L outcomes
        log_trans (L, L), log_stop (L)   what follows a tag, as [from, to]: L tags or the stop, so L + 1 outcomes
        log_emit (L, V)                  the word of a tag: all V words, "<unk>" included

    The tables are NumPy arrays of natural logs. Probability 0 is `-inf`.

    >>> hmm = fit_hmm([[("dogs", "N"), ("fish", "V")], [("fish", "N")]], alpha=1.0)
    >>> hmm.tags, hmm.words
    (['N', 'V'], ['dogs', 'fish', '<unk>'])
    >>> np.exp(hmm.log_trans).round(2).tolist(), np.exp(hmm.log_stop).round(2).tolist()
    ([[0.2, 0.4], [0.25, 0.25]], [0.4, 0.5])
    """
    ### BEGIN SOLUTION
    tags = sorted({tag for sentence in sentences for _, tag in sentence})
    words = [*sorted({word for sentence in sentences for word, _ in sentence}), UNK]
    tag_ids = {tag: k for k, tag in enumerate(tags)}
    word_ids = {word: v for v, word in enumerate(words)}
    stop = len(tags)  # the stop is one more column of the transition counts

    starts = np.zeros(len(tags))  # (L)
    moves = np.zeros((len(tags), len(tags) + 1))  # (L, L + 1)
    emits = np.zeros((len(tags), len(words)))  # (L, V)
    for sentence in sentences:
        path = [tag_ids[tag] for _, tag in sentence]
        starts[path[0]] += 1
        for (word, _), here, following in zip(sentence, path, [*path[1:], stop]):
            moves[here, following] += 1
            emits[here, word_ids[word]] += 1

    def log_shares(counts: np.ndarray) -> np.ndarray:
        smoothed = counts + alpha
        with np.errstate(divide="ignore"):  # log 0 is meant to be -inf
            return np.log(smoothed / smoothed.sum(axis=-1, keepdims=True))

    log_moves = log_shares(moves)
    return HMM(tags, words, log_shares(starts), log_moves[:, :stop], log_moves[:, stop], log_shares(emits))
    ### END SOLUTION


def log_joint(hmm: HMM, words: list[str], tags: list[str]) -> float:
    """Return log P(words, tags): the start, every emission, every transition and the stop.

    `words` has at least one word, and `tags` has one of `hmm.tags` for each. A word that is not in `hmm.words` counts
    as "<unk>". An impossible pair gives `-inf`. The result stays accurate for hundreds of words.

    >>> round(log_joint(toy, ["dogs", "fish"], ["N", "V"]), 4)  # log(0.8 * 0.5 * 0.6 * 0.6 * 0.4)
    -2.8542
    """
    ### BEGIN SOLUTION
    ids = [hmm.word_index.get(word, hmm.word_index[UNK]) for word in words]
    path = [hmm.tag_index[tag] for tag in tags]
    emissions = hmm.log_emit[path, ids].sum()
    transitions = hmm.log_trans[path[:-1], path[1:]].sum()
    return float(hmm.log_start[path[0]] + emissions + transitions + hmm.log_stop[path[-1]])
    ### END SOLUTION


def sample(hmm: HMM, n: int, max_length: int, rng: np.random.Generator) -> list[Sentence]:
    """Draw `n` (0 or more) independent sentences from the model, each a list of (word, tag).

    Draw a first tag, then its word, then what follows that tag: another tag, or the stop. A sentence that reaches
    `max_length` (1 or more) tokens ends there and is kept. "<unk>" is drawn like any other word.

    Take all randomness from `rng`, in any way and order that you like, so that equal seeds give equal sentences.
    The tests compare how often things happen with how often they should. They fail a correct sampler less than once
    in a billion runs.

    For example, `sample(toy, 2, 5, np.random.default_rng())` might give
    `[[("dogs", "N"), ("fish", "V")], [("fish", "N")]]`.
    """
    ### BEGIN SOLUTION
    start, emit = np.exp(hmm.log_start), np.exp(hmm.log_emit)
    moves = np.exp(np.column_stack([hmm.log_trans, hmm.log_stop]))  # (L, L + 1)
    stop = len(hmm.tags)

    def draw(probabilities: np.ndarray) -> int:
        return int(rng.choice(len(probabilities), p=probabilities))

    sentences = []
    for _ in range(n):
        sentence: Sentence = []
        tag = draw(start)
        while tag != stop and len(sentence) < max_length:
            sentence.append((hmm.words[draw(emit[tag])], hmm.tags[tag]))
            tag = draw(moves[tag])
        sentences.append(sentence)
    return sentences
    ### END SOLUTION


def value_recursion(hmm: HMM, words: list[str], combine: Callable[..., np.ndarray]) -> tuple[np.ndarray, float]:
    """Fill the trellis, merging the paths that meet in a cell with `combine`. Return (trellis, total).

    `trellis` is (T, L). Cell [t, j] combines the log probabilities of all the ways to produce words 0 to t with tag j
    at t: it includes the emission at t, and no stop. `total` combines all complete paths, with their stop.

    `combine` is `log_sum_exp`, `np.max`, or another function that is called like them, such as `np.min`:
    `combine(values)` merges a list or an array into one number, and `combine(array, axis=...)` merges along an axis.

    `words` has at least one word. A word that is not in `hmm.words` counts as "<unk>". What is impossible is `-inf`.
    The result stays accurate for hundreds of words. It takes about T * L**2 steps, so it cannot try every path.

    >>> trellis, total = value_recursion(toy, ["dogs", "fish"], np.max)
    >>> np.exp(trellis).round(4).tolist(), round(float(np.exp(total)), 4)
    ([[0.4, 0.02], [0.016, 0.144]], 0.0576)
    """
    ### BEGIN SOLUTION
    ids = [hmm.word_index.get(word, hmm.word_index[UNK]) for word in words]
    emissions = hmm.log_emit[:, ids].T  # (T, L)
    rows = [hmm.log_start + emissions[0]]
    for emission in emissions[1:]:
        arrivals = rows[-1][:, None] + hmm.log_trans  # (L, L) as [from, to]
        rows.append(combine(arrivals, axis=0) + emission)
    return np.array(rows), float(combine(rows[-1] + hmm.log_stop))
    ### END SOLUTION


def forward(hmm: HMM, words: list[str]) -> float:
    """Return log P(words): the log of the sum of P(words, tags) over all L**T tag sequences, the stop included.

    `words` has at least one word. A word that is not in `hmm.words` counts as "<unk>". An impossible sentence gives
    `-inf`. The result stays accurate for hundreds of words. It takes about T * L**2 steps, so it cannot try every
    path.

    >>> round(forward(toy, ["dogs", "fish"]), 4)  # log(0.0048 + 0.0576 + 0.0012 + 0.00048)
    -2.7476
    """
    ### BEGIN SOLUTION
    # The value recursion with log_sum_exp, keeping only the latest row.
    ids = [hmm.word_index.get(word, hmm.word_index[UNK]) for word in words]
    emissions = hmm.log_emit[:, ids].T  # (T, L)
    row = hmm.log_start + emissions[0]  # (L)
    for emission in emissions[1:]:
        row = log_sum_exp(row[:, None] + hmm.log_trans, axis=0) + emission
    return float(log_sum_exp(row + hmm.log_stop))
    ### END SOLUTION


def viterbi(hmm: HMM, words: list[str]) -> tuple[list[str], float]:
    """Return the most probable tags, one name per word, and their log joint probability, the stop included.

    `words` has at least one word. A word that is not in `hmm.words` counts as "<unk>". Among tied paths any will do.
    An impossible sentence gives `-inf`, and then any tags will do. It takes about T * L**2 steps, so it cannot try
    every path. It works for hundreds of words, or for 300 tags on a few words. The finite logs in the tables may be as
    low as -700, and a path's score as low as -200,000.

    >>> tags, score = viterbi(toy, ["dogs", "fish"])
    >>> tags, round(score, 4)
    (['N', 'V'], -2.8542)
    """
    ### BEGIN SOLUTION
    # The value recursion with max, noting where each maximum came from.
    ids = [hmm.word_index.get(word, hmm.word_index[UNK]) for word in words]
    emissions = hmm.log_emit[:, ids].T  # (T, L)
    best = hmm.log_start + emissions[0]  # (L)
    pointers = []  # (T - 1, L): the best tag before each tag
    for emission in emissions[1:]:
        arrivals = best[:, None] + hmm.log_trans  # (L, L) as [from, to]
        pointers.append(arrivals.argmax(axis=0))
        best = arrivals.max(axis=0) + emission
    final = best + hmm.log_stop

    path = [final.argmax()]
    for previous in reversed(pointers):
        path.append(previous[path[-1]])
    return [hmm.tags[k] for k in reversed(path)], float(final.max())
    ### END SOLUTION


def perplexity(hmm: HMM, sentences: list[list[str]]) -> float:
    """Return the perplexity of the HMM as a language model: exp(-log P(all the sentences) / N).

    `sentences` holds at least one sentence, each a non-empty list of words without tags, scored as in `forward`.
    N counts what the model predicts: every word, and one stop per sentence. If any sentence is impossible, the result
    is `inf`. It stays accurate for hundreds of words.

    >>> round(perplexity(toy, [["dogs", "fish"]]), 3)  # 0.06408 ** (-1 / 3)
    2.499
    """
    ### BEGIN SOLUTION
    log_probability = sum(forward(hmm, words) for words in sentences)
    predictions = sum(len(words) + 1 for words in sentences)
    return float(np.exp(-log_probability / predictions))
    ### END SOLUTION
