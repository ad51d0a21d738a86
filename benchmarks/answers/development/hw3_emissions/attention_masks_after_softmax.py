# module=attention.py exercise=self_attention bugs=1 kind=idea ta=0.6 bug=zeroes the weights of padding after the softmax, so rows no longer sum to 1
def self_attention(states, to_query, to_key, to_value, mask=None):
    queries = torch.matmul(states, to_query)
    keys = torch.matmul(states, to_key)
    values = torch.matmul(states, to_value)
    scores = queries @ keys.transpose(1, 2) / keys.size(-1) ** 0.5
    weights = torch.softmax(scores, 2)
    if mask is not None:
        weights = weights * mask[:, None, :].float()  # BUG
    return weights @ values, weights
