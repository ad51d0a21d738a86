"""From a batch of emission scores to a loss, and to labels.

Scores lie between -1000 and 1000. T may be over 1,000, and B or L in the hundreds.
"""

from torch import Tensor, nn

IGNORE = -100  # the label of a position that the loss leaves out


def masked_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """Return the mean cross-entropy, in natural logs, over the positions that have a label.

    scores  Raw scores, a float tensor (B, T, L). They may be near 1000 or -1000.
    labels  A long tensor (B, T) of label ids, with IGNORE at any positions that do not count.

    The mean is over all counted positions of the batch together, so a long sentence weighs more than a
    short one. The result is a 0-d tensor through which gradients reach `scores`. If no position counts
    at all, its value is 0. The arguments are left unchanged.

    Example: scores [[[0, 0], [9, 1]]] with labels [[1, -100]] give log 2 = 0.6931.
    """
    ### BEGIN SOLUTION
    counted = labels != IGNORE  # (B, T)
    total = nn.functional.cross_entropy(scores[counted], labels[counted], reduction="sum")  # of (N, L) and (N)
    return total / counted.sum().clamp(min=1)
    ### END SOLUTION


def greedy_decode(scores: Tensor, mask: Tensor) -> list[list[int]]:
    """Return, for each row, the best label at each position that the mask keeps, from left to right.

    scores  A float tensor (B, T, L), which may require gradients.
    mask    A bool tensor (B, T), True at the positions to keep. They need not be neighbours,
            and a row that keeps none gives [].

    Each position is decided on its own. Of tied labels, any will do. The arguments are left unchanged.

    Example: scores [[[1, 3], [9, 0], [2, -1]]] with mask [[True, False, True]] give [[1, 0]].
    """
    ### BEGIN SOLUTION
    best = scores.argmax(dim=2)  # (B, T)
    return [row[keep].tolist() for row, keep in zip(best, mask)]
    ### END SOLUTION
