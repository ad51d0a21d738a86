# module=window.py exercise=LogLinearTagger bugs=1 kind=idea ta=0.55 bug=The update is a perceptron step on the predicted label instead of the gradient of the log-likelihood.
class LogLinearTagger:
    def __init__(self, num_features, num_labels):
        self.weights = np.zeros((num_labels, num_features))
        self.bias = np.zeros(num_labels)

    def scores(self, active):
        return np.array([self.weights[:, feats].sum(axis=1) + self.bias for feats in active])

    def predict(self, active):
        return self.scores(active).argmax(axis=1).tolist()

    def update(self, active, labels, rate):
        step = rate / len(active)
        guesses = self.predict(active)  # BUG
        for feats, right, guess in zip(active, labels, guesses):
            self.weights[right, feats] += step
            self.bias[right] += step
            self.weights[guess, feats] -= step  # BUG
            self.bias[guess] -= step  # BUG
