# module=batches.py exercise=make_batch bugs=1 kind=partial ta=0.6 bug=Pads word ids only, and word vectors are not handled.
def make_batch(examples):
    B = len(examples)
    T = max(len(y) for x, y in examples)
    if examples[0][0].dim() == 2:
        raise NotImplementedError("vectors: do later")  # BUG
    inputs = torch.zeros(B, T, dtype=examples[0][0].dtype)
    tags = torch.zeros(B, T, dtype=torch.long)
    mask = torch.zeros(B, T, dtype=torch.bool)
    for b, (x, y) in enumerate(examples):
        inputs[b, : len(y)] = x
        tags[b, : len(y)] = y
        mask[b, : len(y)] = True
    return inputs, tags, mask
