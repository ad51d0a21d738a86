"""Float32, with SciPy's softmax and PyTorch's automatic derivative."""

import numpy as np
import torch
from scipy.special import log_softmax


def logistic_log_probs(weights, bias, inputs):
    return log_softmax((np.einsum("kd,nd->nk", weights, inputs) + bias).astype(np.float32), axis=1)


def gradient_step(weights, bias, inputs, classes, rate):
    w, b = (torch.tensor(array, dtype=torch.float32, requires_grad=True) for array in (weights, bias))
    torch.nn.functional.cross_entropy(torch.tensor(inputs).float() @ w.T + b, torch.tensor(classes)).backward()
    return (w - rate * w.grad).detach().numpy(), (b - rate * b.grad).detach().numpy()
