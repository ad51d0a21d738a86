# module=window.py exercise=LogLinearTagger bugs=1 kind=idea ta=0.55 bug=Updates by the perceptron rule, with the predicted label in place of the expected distribution.
class LogLinearTagger:
    def __init__(self, num_features, num_labels):
        self.weights = np.zeros((num_labels, num_features))
        self.bias = np.zeros(num_labels)

    def scores(self, active):
        return np.array([self.weights[:, f].sum(axis=1) + self.bias for f in active])

    def predict(self, active):
        return self.scores(active).argmax(axis=1).tolist()

    def update(self, active, labels, rate):
        step = rate / len(active)
        guesses = self.predict(active)  # BUG
        for feats, truth, guess in zip(active, labels, guesses):
            # observed minus what the model expected
            self.weights[truth, feats] += step
            self.bias[truth] += step
            self.weights[guess, feats] -= step  # BUG
            self.bias[guess] -= step  # BUG
