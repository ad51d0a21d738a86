# module=crf.py exercise=CRF bugs=2 kind=slip ta=0.65 bug=The loss is averaged over tokens, and the constraints are added into the layer's own transitions for good.
class CRF(nn.Module):
    def __init__(self, num_labels: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros((num_labels, num_labels)))

    def _lengths(self, emissions, mask):
        if mask is None:
            return [emissions.shape[1]] * emissions.shape[0]
        return mask.sum(dim=1).tolist()

    def forward(self, emissions, tags, mask=None):
        lengths = self._lengths(emissions, mask)
        loss = 0
        for i, n in enumerate(lengths):
            loss = loss + negative_log_likelihood(emissions[i, :n], self.transitions, tags[i, :n])
        return loss / sum(lengths)  # BUG

    def decode(self, emissions, mask=None, constraints=None):
        scores = emissions.detach().clone()
        trans = self.transitions.data
        if constraints is not None:
            scores[:, 0] += constraints[0]
            trans += constraints[1]  # BUG
        answer = []
        for i, n in enumerate(self._lengths(emissions, mask)):
            path, _ = viterbi(scores[i, :n], trans)
            answer.append(path)
        return answer
