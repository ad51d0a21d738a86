# module=logistic.py exercise=logistic_log_probs bugs=1 kind=edge ta=0.7 bug=Takes the log of a shifted softmax, which is -inf when a score lies far below the best.
def logistic_log_probs(weights, bias, inputs):
    z = inputs @ weights.T + bias
    z = z - z.max(axis=1, keepdims=True)  # so that exp cannot overflow
    e = np.exp(z)
    return np.log(e / e.sum(axis=1, keepdims=True))  # BUG
