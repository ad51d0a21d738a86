# module=batches.py exercise=make_batch bugs=1 kind=slip bug=the mask takes in the first place of the padding
def make_batch(examples):
    longest = max(len(y) for _, y in examples)
    sample = examples[0][0]
    xs = sample.new_zeros((len(examples), longest) + tuple(sample.shape[1:]))
    ys = torch.zeros(len(examples), longest, dtype=torch.long)
    real = torch.zeros(len(examples), longest, dtype=torch.bool)
    for b, (x, y) in enumerate(examples):
        xs[b, : len(y)] = x
        ys[b, : len(y)] = y
        real[b] = torch.arange(longest) <= len(y)  # BUG
    return xs, ys, real
