"""A loss in float64 that gathers and multiplies by the mask, and decoding in NumPy."""


def masked_loss(scores, labels):
    keep = labels >= 0
    picked = scores.double().log_softmax(-1).gather(2, labels.clamp(min=0).unsqueeze(2)).squeeze(2)
    return -(picked * keep).sum() / max(keep.sum().item(), 1)


def greedy_decode(scores, mask):
    return [list(row[keep].argmax(-1)) for row, keep in zip(scores.detach().numpy(), mask.numpy())]
