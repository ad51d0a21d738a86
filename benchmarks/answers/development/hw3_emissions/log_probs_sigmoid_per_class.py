# module=logistic.py exercise=logistic_log_probs bugs=1 kind=idea ta=0.25 bug=applies a sigmoid to each class separately instead of a softmax
def logistic_log_probs(weights, bias, inputs):
    scores = np.dot(inputs, weights.T) + bias
    return -np.logaddexp(0, -scores)  # BUG
