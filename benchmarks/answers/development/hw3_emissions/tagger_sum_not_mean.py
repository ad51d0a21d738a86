# module=window.py exercise=LogLinearTagger bugs=1 kind=slip ta=0.8 bug=the update uses the summed gradient instead of the mean
from scipy.special import softmax

class LogLinearTagger:
    def __init__(self, num_features, num_labels):
        self.weights = np.zeros((num_labels, num_features))
        self.bias = np.zeros(num_labels)

    def scores(self, active):
        return np.stack([self.bias + self.weights[:, idx].sum(axis=1) for idx in active])

    def predict(self, active):
        return [int(row.argmax()) for row in self.scores(active)]

    def update(self, active, labels, rate):
        residual = -softmax(self.scores(active), axis=1)
        residual[range(len(labels)), labels] += 1
        residual *= rate  # BUG
        for idx, r in zip(active, residual):
            self.weights[:, idx] += r[:, None]
        self.bias += residual.sum(axis=0)
