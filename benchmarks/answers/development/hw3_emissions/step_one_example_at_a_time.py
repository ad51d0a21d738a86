# module=logistic.py exercise=gradient_step bugs=1 kind=idea ta=0.55 bug=updates after each example, so later derivatives are taken at parameters that have moved
def gradient_step(weights, bias, inputs, classes, rate):
    W, b = weights.astype(float), bias.astype(float)
    for x, y in zip(inputs, classes):
        error = -np.exp(logistic_log_probs(W, b, x[None, :]))[0]  # BUG
        error[y] += 1
        W += rate / len(inputs) * np.outer(error, x)
        b += rate / len(inputs) * error
    return W, b
