# module=attention.py exercise=self_attention bugs=1 kind=slip ta=0.8 bug=divides by the square root of the state width H instead of the key width D
def self_attention(states, to_query, to_key, to_value, mask=None):
    B, T, H = states.shape
    Q, K, V = states @ to_query, states @ to_key, states @ to_value
    logits = torch.einsum("btd,bud->btu", Q, K) / math.sqrt(H)  # BUG
    if mask is not None:
        logits = logits.masked_fill(~mask.unsqueeze(1), float("-inf"))
    attn = logits.softmax(dim=-1)
    return torch.bmm(attn, V), attn
