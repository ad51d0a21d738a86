import torch


def self_attention(states, to_query, to_key, to_value, mask=None):
    batch, length, _ = states.shape
    outputs, weights = torch.zeros(batch, length, to_value.shape[1]), torch.zeros(batch, length, length)
    for b in range(batch):
        real = [u for u in range(length) if mask is None or mask[b, u]]
        keys, values = list(states[b, real] @ to_key), states[b, real] @ to_value
        for t in real:
            query = states[b, t] @ to_query
            scores = torch.stack([query.dot(key) for key in keys]) / len(query) ** 0.5
            shares = (scores - scores.max()).exp()
            shares = shares / shares.sum()
            weights[b, t, real] = shares
            outputs[b, t] = shares @ values
    return outputs, weights
