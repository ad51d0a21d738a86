# module=window.py exercise=LogLinearTagger bugs=1 kind=edge ta=0.9 bug=an empty feature list becomes a float array, which cannot be used as an index
class LogLinearTagger:
    def __init__(self, num_features, num_labels):
        self.weights = np.zeros((num_labels, num_features))
        self.bias = np.zeros(num_labels)

    @staticmethod
    def _columns(active):
        return [np.array(a) for a in active]  # BUG

    def scores(self, active):
        return np.array([self.weights[:, c].sum(-1) for c in self._columns(active)]) + self.bias

    def predict(self, active):
        return list(map(int, self.scores(active).argmax(-1)))

    def update(self, active, labels, rate):
        s = self.scores(active)
        p = np.exp(s - s.max(-1, keepdims=True))
        p /= p.sum(-1, keepdims=True)
        p[np.arange(len(p)), labels] -= 1
        p *= rate / len(p)
        self.bias = self.bias - p.sum(0)
        for c, g in zip(self._columns(active), p):
            self.weights[:, c] -= g[:, np.newaxis]
