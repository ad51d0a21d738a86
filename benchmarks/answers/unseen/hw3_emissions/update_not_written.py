# module=window.py exercise=LogLinearTagger bugs=1 kind=partial ta=0.45 bug=Scores and predictions work, but update is not written.
class LogLinearTagger:
    def __init__(self, num_features: int, num_labels: int) -> None:
        self.weights = np.zeros([num_labels, num_features])
        self.bias = np.zeros(num_labels)

    def scores(self, active: list[list[int]]) -> np.ndarray:
        table = np.zeros((len(active), len(self.bias)))
        for n in range(len(active)):
            table[n] += self.bias
            for d in active[n]:
                table[n] += self.weights[:, d]
        return table

    def predict(self, active: list[list[int]]) -> list[int]:
        return [int(np.argmax(row)) for row in self.scores(active)]

    def update(self, active: list[list[int]], labels: list[int], rate: float) -> None:
        raise NotImplementedError  # BUG
