"""What else log Z can tell you.

A sentence has 1 <= T <= 1,200 tokens, and there are 1 <= L <= 30 labels. Scores are float32 tensors, and transitions
are [from, to]. Float32 arithmetic is accurate enough. No function may change the values of its arguments.
"""

import torch
from crf import log_partition
from torch import Tensor


def hmm_to_crf(
    log_start: Tensor, log_trans: Tensor, log_stop: Tensor, log_emit: Tensor, words: Tensor
) -> tuple[Tensor, Tensor]:
    """Write a hidden Markov model, for one sentence, as the scores of a CRF.

    The CRF must give every path the score log P(words, path). That probability is the product of the path's start,
    its T - 1 transitions, its stop, and the T emissions of the words. The HMM's tables hold natural logs, each from
    -100 to 0, or -inf for the probability 0.

    Args:
        log_start: (L), log P(the first label is j).
        log_trans: (L, L) as [from, to], log P(the next label is j | this label is i).
        log_stop: (L), log P(the sentence ends here | this label is i).
        log_emit: (L, V) for a vocabulary of V words, log P(the word is v | its label is j).
        words: (T), a long tensor of word ids.

    Returns:
        The tensors `emissions`, (T, L), and `transitions`, (L, L). Any pair that scores every path rightly will do.

    >>> start, trans = torch.tensor([0.8, 0.2]), torch.tensor([[0.1, 0.6], [0.5, 0.1]])
    >>> stop, emit = torch.tensor([0.3, 0.4]), torch.tensor([[0.5, 0.4, 0.1], [0.1, 0.6, 0.3]])
    >>> scores = hmm_to_crf(start.log(), trans.log(), stop.log(), emit.log(), torch.tensor([0, 1]))
    >>> log_partition(*scores).exp()  # the probability of the two words
    tensor(0.0641)
    """
    ### BEGIN SOLUTION
    emissions = log_emit[:, words].T  # (T, L), and a copy
    # A CRF has no start or stop, but each of them depends on one label, as an emission does.
    emissions[0] += log_start
    emissions[-1] += log_stop
    return emissions, log_trans
    ### END SOLUTION


def partition_gradient(emissions: Tensor, transitions: Tensor) -> tuple[Tensor, Tensor]:
    """Compute the gradient of log Z, in O(T L^2) time. You may let autograd work it out from `log_partition`.

    It must also work inside `torch.no_grad()`, where a trained model is usually run.

    Args:
        emissions: (T, L), from -1000 to 1000. It may or may not require gradients.
        transitions: (L, L) as [from, to], likewise.

    Returns:
        Two tensors: the gradient with respect to `emissions`, (T, L), and with respect to `transitions`, (L, L).
        A score that no path uses has the gradient 0. They need not be differentiable themselves.

    >>> emissions = torch.tensor([[2.0, 1.0], [0.0, 3.0], [1.0, 0.0]])
    >>> transitions = torch.tensor([[0.0, -2.0], [1.0, 0.0]])
    >>> by_emission, by_transition = partition_gradient(emissions, transitions)
    >>> by_emission[0], by_transition.sum()
    (tensor([0.2835, 0.7165]), tensor(2.))
    """
    ### BEGIN SOLUTION
    scores = [table.detach().requires_grad_() for table in (emissions, transitions)]
    with torch.enable_grad():
        log_z = log_partition(*scores)
        # A sentence of one token uses no transition, and autograd must be told to call that gradient 0.
        by_emission, by_transition = torch.autograd.grad(log_z, scores, materialize_grads=True)
    return by_emission, by_transition
    ### END SOLUTION
