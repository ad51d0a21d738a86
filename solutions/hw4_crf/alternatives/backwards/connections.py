import torch


def hmm_to_crf(log_start, log_trans, log_stop, log_emit, words):
    """Other scores with the same sums: each transition takes 1 from the token that it leads to."""
    emissions = log_emit.T.index_select(0, words) - 1
    ends = torch.zeros_like(emissions)
    ends[0] = log_start + 1
    ends[-1] = ends[-1] + log_stop
    return emissions + ends, log_trans + 1


@torch.no_grad()
def partition_gradient(emissions, transitions):
    """By the forward and backward tables, with no autograd."""
    alpha, beta = emissions.clone(), torch.zeros_like(emissions)
    for t in range(1, len(emissions)):
        alpha[t] += (alpha[t - 1] + transitions.T).logsumexp(1)
        beta[-t - 1] = (transitions + emissions[-t] + beta[-t]).logsumexp(1)
    log_z = alpha[-1].logsumexp(0)
    pairs = alpha[:-1, :, None] + transitions + (emissions + beta)[1:, None, :]
    return (alpha + beta - log_z).exp(), (pairs - log_z).exp().sum(0)
