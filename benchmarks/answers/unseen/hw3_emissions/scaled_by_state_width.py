# module=attention.py exercise=self_attention bugs=1 kind=slip ta=0.8 bug=Scales by the square root of the state width H instead of the key width D.
def self_attention(states, to_query, to_key, to_value, mask=None):
    B, T, H = states.shape
    q, k, v = (states @ w for w in (to_query, to_key, to_value))
    logits = torch.einsum("btd,bud->btu", q, k) / math.sqrt(H)  # BUG
    if mask is not None:
        logits = logits.masked_fill(~mask[:, None, :], float("-inf"))
    attn = logits.softmax(-1)
    return attn @ v, attn
