# module=crf.py exercise=log_partition bugs=1 kind=slip ta=0.7 bug=Starts from zeros and applies a transition before the first token too.
def log_partition(emissions: Tensor, transitions: Tensor) -> Tensor:
    seq_len, num_tags = emissions.shape
    log_alpha = torch.zeros(num_tags)  # BUG
    for i in range(seq_len):  # BUG
        # (from, to)
        inner = log_alpha.view(-1, 1) + transitions + emissions[i].view(1, -1)
        log_alpha = torch.logsumexp(inner, dim=0)
    return torch.logsumexp(log_alpha, dim=0)
