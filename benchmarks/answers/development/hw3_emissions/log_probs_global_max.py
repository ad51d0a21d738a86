# module=logistic.py exercise=logistic_log_probs bugs=1 kind=edge ta=0.75 bug=subtracts the maximum of the whole batch, so a row far below the others underflows
def logistic_log_probs(weights, bias, inputs):
    z = inputs @ weights.T + bias
    z = z - z.max()  # BUG
    return z - np.log(np.exp(z).sum(axis=1, keepdims=True))
