# module=attention.py exercise=self_attention bugs=1 kind=idea ta=0.6 bug=Zeroes the padding's weights after the softmax, so padding still takes its share and rows do not sum to 1.
def self_attention(states, to_query, to_key, to_value, mask=None):
    Q = torch.matmul(states, to_query)
    K = torch.matmul(states, to_key)
    V = torch.matmul(states, to_value)
    scores = torch.bmm(Q, K.transpose(1, 2)) / math.sqrt(Q.size(2))
    weights = torch.softmax(scores, dim=2)
    if mask is not None:
        weights = weights * mask.unsqueeze(1).float()  # BUG
    outputs = torch.bmm(weights, V)
    return outputs, weights
