"""Every path of a tiny sentence. This is far too slow for a real one, and so plain that you can trust it."""

import itertools

from torch import Tensor


def all_paths(emissions: Tensor, transitions: Tensor) -> dict[tuple[int, ...], float]:
    """Score each of the L^T paths: its T emissions plus its T - 1 transitions. There is no start or end term.

    Use it to check your later work on small sentences. The highest of its scores is the one that Viterbi finds, and
    log Z is the log of the sum of their exponentials.

    Args:
        emissions: (T, L), where `emissions[t, j]` scores label j at token t. T and L are at least 1, and L^T is at
            most 1,024.
        transitions: (L, L) as [from, to], so `transitions[i, j]` scores label j coming straight after label i.
            Scores lie between -1000 and 1000, or are -inf. Neither argument may be changed.

    Returns:
        A dict, in any order, from each path to its score. A path is a tuple of T ints, and a score is a float. An
        impossible path is there too, with the score -inf.

    >>> import torch
    >>> emissions = torch.tensor([[2.0, 1.0], [0.0, 3.0]])
    >>> transitions = torch.tensor([[0.0, -2.0], [1.0, 0.0]])
    >>> sorted(all_paths(emissions, transitions).items())
    [((0, 0), 2.0), ((0, 1), 3.0), ((1, 0), 2.0), ((1, 1), 4.0)]
    """
    ### BEGIN SOLUTION
    length, labels = emissions.shape
    scores = {}
    for path in itertools.product(range(labels), repeat=length):
        score = emissions[0, path[0]].item()
        for t in range(1, length):
            score += transitions[path[t - 1], path[t]].item() + emissions[t, path[t]].item()
        scores[path] = score
    return scores
    ### END SOLUTION
