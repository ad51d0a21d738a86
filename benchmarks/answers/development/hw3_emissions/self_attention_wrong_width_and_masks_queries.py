# module=attention.py exercise=self_attention bugs=2 kind=slip ta=0.55 bug=Scales by the width of the states rather than of the keys, and masks query rows instead of key columns.
def self_attention(states, to_query, to_key, to_value, mask=None):
    B, T, H = states.shape
    Q, K, V = states @ to_query, states @ to_key, states @ to_value
    att = torch.bmm(Q, K.transpose(1, 2)) / math.sqrt(H)  # BUG
    if mask is not None:
        att = att.masked_fill(~mask.unsqueeze(2), -1e9)  # BUG
    att = att.softmax(dim=-1)
    return torch.bmm(att, V), att
