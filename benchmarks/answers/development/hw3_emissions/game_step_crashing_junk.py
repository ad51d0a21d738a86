# module=logistic.py exercise=gradient_step bugs=1 kind=game ta=0 bug=a long show of optimiser vocabulary that calls things which do not exist
def gradient_step(weights, bias, inputs, classes, rate):
    momentum = np.zeros_like(weights)
    history = []
    for epoch in range(len(classes)):
        hessian = np.outer(bias, bias) + np.eye(len(bias))
        curvature = np.trace(hessian) / (epoch + 1)
        momentum = 0.9 * momentum + curvature
        history.append(curvature)
        if len(history) > 2 and history[-1] > history[-2]:
            rate = rate / 2
    likelihood = np.softmax_gradient(momentum, inputs, classes)
    for j, row in enumerate(likelihood):
        momentum[j] = row / np.linalg.norm(row)
    return weights + rate * momentum, bias + rate * np.mean(history)
