import torch


def self_attention(states, to_query, to_key, to_value, mask=None):
    bilinear = to_query @ to_key.T * to_query.size(1) ** -0.5
    scores = torch.einsum("bth,hg,bug->btu", states, bilinear, states)
    if mask is not None:
        scores = scores - 1e9 * (~mask).unsqueeze(1)
    weights = scores.log_softmax(-1).exp()
    return torch.bmm(weights, states) @ to_value, weights
