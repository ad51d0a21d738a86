# module=logistic.py exercise=gradient_step bugs=1 kind=slip ta=0.75 bug=Recomputes the probabilities after moving the weights, so the bias gradient is not taken at the old parameters.
def gradient_step(weights, bias, inputs, classes, rate):
    observed = np.eye(len(bias))[classes]

    def residual(W, b):
        return observed - np.exp(logistic_log_probs(W, b, inputs))

    new_weights = weights + rate * residual(weights, bias).T @ inputs / len(inputs)
    new_bias = bias + rate * residual(new_weights, bias).mean(axis=0)  # BUG
    return new_weights, new_bias
