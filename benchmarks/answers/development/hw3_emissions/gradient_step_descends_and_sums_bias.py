# module=logistic.py exercise=gradient_step bugs=2 kind=slip ta=0.55 bug=The weights move against the gradient, and the bias gradient is summed rather than averaged.
def gradient_step(weights, bias, inputs, classes, rate):
    n = inputs.shape[0]
    probs = np.exp(logistic_log_probs(weights, bias, inputs))
    onehot = np.eye(len(bias))[classes]
    err = onehot - probs
    dW = err.T.dot(inputs) / n
    db = err.sum(axis=0)  # BUG
    new_w = weights - rate * dW  # BUG
    new_b = bias + rate * db
    return new_w, new_b
