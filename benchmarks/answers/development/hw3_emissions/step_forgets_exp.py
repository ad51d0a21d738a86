# module=logistic.py exercise=gradient_step bugs=1 kind=slip ta=0.6 bug=log-probabilities are used as if they were probabilities
def gradient_step(weights, bias, inputs, classes, rate):
    N = inputs.shape[0]
    probs = logistic_log_probs(weights, bias, inputs)  # BUG
    onehot = np.zeros_like(probs)
    onehot[np.arange(N), classes] = 1
    diff = onehot - probs
    return weights + rate * diff.T @ inputs / N, bias + rate * diff.mean(axis=0)
