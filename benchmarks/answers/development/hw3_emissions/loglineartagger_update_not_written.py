# module=window.py exercise=LogLinearTagger bugs=1 kind=partial ta=0.45 bug=Scores and predictions work, but update is still the stub.
class LogLinearTagger:
    def __init__(self, num_features: int, num_labels: int) -> None:
        self.weights = np.zeros((num_labels, num_features), dtype=float)
        self.bias = np.zeros(num_labels, dtype=float)

    def scores(self, active: list[list[int]]) -> np.ndarray:
        out = np.zeros((len(active), len(self.bias)))
        for n, features in enumerate(active):
            out[n] = self.bias
            for f in features:
                out[n] += self.weights[:, f]
        return out

    def predict(self, active: list[list[int]]) -> list[int]:
        return [int(np.argmax(row)) for row in self.scores(active)]

    def update(self, active: list[list[int]], labels: list[int], rate: float) -> None:
        raise NotImplementedError  # BUG
