# module=window.py exercise=LogLinearTagger bugs=1 kind=partial ta=0.45 bug=scores and predict are done, but update is still the stub
class LogLinearTagger:
    def __init__(self, num_features, num_labels):
        self.bias = np.zeros(num_labels)
        self.weights = np.zeros((num_labels, num_features))

    def scores(self, active):
        rows = []
        for feats in active:
            rows.append(self.weights[:, feats].sum(1) + self.bias)
        return np.array(rows)

    def predict(self, active):
        return self.scores(active).argmax(1).tolist()

    def update(self, active, labels, rate):
        raise NotImplementedError  # BUG
