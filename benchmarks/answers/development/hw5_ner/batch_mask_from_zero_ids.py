# module=batches.py exercise=make_batch bugs=1 kind=slip ta=0.7 bug=the mask is made from non-zero inputs, so a real word with id 0 counts as padding
from torch.nn.utils.rnn import pad_sequence

def make_batch(examples):
    xs, ys = zip(*examples)
    inputs = pad_sequence(list(xs), batch_first=True)
    tags = pad_sequence(list(ys), batch_first=True)
    mask = inputs != 0 if inputs.dim() == 2 else (inputs != 0).any(-1)  # BUG
    return inputs, tags, mask
