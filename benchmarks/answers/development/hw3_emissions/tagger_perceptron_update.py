# module=window.py exercise=LogLinearTagger bugs=1 kind=idea ta=0.5 bug=makes a perceptron update on mistakes instead of following the likelihood's gradient
class LogLinearTagger:
    def __init__(self, num_features: int, num_labels: int) -> None:
        self.weights = np.zeros([num_labels, num_features])
        self.bias = np.zeros([num_labels])

    def scores(self, active):
        out = np.tile(self.bias, (len(active), 1))
        for n, features in enumerate(active):
            for f in features:
                out[n] += self.weights[:, f]
        return out

    def predict(self, active):
        return np.argmax(self.scores(active), axis=1).tolist()

    def update(self, active, labels, rate):
        step = rate / len(active)
        guesses = self.predict(active)  # BUG
        for features, right, guess in zip(active, labels, guesses):
            change = np.zeros(len(self.bias))
            change[right] += step
            change[guess] -= step  # BUG
            self.bias += change
            for f in features:
                self.weights[:, f] += change
