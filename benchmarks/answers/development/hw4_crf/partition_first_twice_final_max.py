# module=crf.py exercise=log_partition bugs=2 kind=slip ta=0.5 bug=the loop takes in the first token a second time, and the last row is merged with max
def log_partition(emissions: Tensor, transitions: Tensor) -> Tensor:
    num_tokens, num_labels = emissions.shape
    forward_var = emissions[0]
    for feat in emissions:  # BUG
        alphas_t = []
        for next_tag in range(num_labels):
            next_tag_var = forward_var + transitions[:, next_tag] + feat[next_tag]
            alphas_t.append(torch.logsumexp(next_tag_var, 0))
        forward_var = torch.stack(alphas_t)
    return forward_var.max()  # BUG
