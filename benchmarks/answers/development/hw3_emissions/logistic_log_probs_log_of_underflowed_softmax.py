# module=logistic.py exercise=logistic_log_probs bugs=1 kind=edge ta=0.8 bug=Takes the log of the softmax, which underflows to -inf when scores are about 750 or more apart.
def logistic_log_probs(weights, bias, inputs):
    z = inputs @ weights.T + bias
    z = z - z.max(axis=1, keepdims=True)  # for stability
    e = np.exp(z)
    return np.log(e / e.sum(axis=1, keepdims=True))  # BUG
