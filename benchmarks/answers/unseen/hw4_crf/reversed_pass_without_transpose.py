# module=crf.py exercise=marginals bugs=1 kind=slip ta=0.75 bug=Gets beta by running the same sweep on the flipped sentence, but does not transpose the transitions.
def _incoming(E, A):
    """Row t: log-sum over everything before token t, without E[t]."""
    out = torch.zeros_like(E)
    for t in range(1, len(E)):
        row = ((out[t - 1] + E[t - 1])[:, None] + A).logsumexp(0)
        out[t] = row - row.max()
    return out


@torch.no_grad()
def marginals(emissions: Tensor, transitions: Tensor) -> Tensor:
    E, A = emissions.double(), transitions.double()
    left = _incoming(E, A)
    right = _incoming(E.flip(0), A).flip(0)  # BUG
    return (left + E + right).softmax(1).float()
