# module=attention.py exercise=self_attention bugs=1 kind=partial ta=0.55 bug=works without a mask, but gives up when there is one
def self_attention(states, to_query, to_key, to_value, mask=None):
    q = states @ to_query
    k = states @ to_key
    s = q @ k.mT / math.sqrt(q.shape[2])
    if mask is not None:
        raise NotImplementedError("masking")  # BUG
    w = s.softmax(-1)
    return w @ (states @ to_value), w
