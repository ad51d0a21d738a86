# module=batches.py exercise=make_batch bugs=1 kind=partial ta=0.65 bug=handles word ids, but not word vectors
def make_batch(examples):
    B = len(examples)
    T = max(len(y) for _, y in examples)
    inputs = torch.zeros(B, T, dtype=torch.long)  # BUG
    tags = torch.zeros(B, T, dtype=torch.long)
    mask = torch.zeros(B, T, dtype=torch.bool)
    for b, (x, y) in enumerate(examples):
        inputs[b, : len(y)] = x
        tags[b, : len(y)] = y
        mask[b, : len(y)] = True
    return inputs, tags, mask
