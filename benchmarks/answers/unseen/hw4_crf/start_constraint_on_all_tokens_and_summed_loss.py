# module=crf.py exercise=CRF bugs=2 kind=slip ta=0.65 bug=The loss is summed instead of averaged, and the start constraint is added to every token.
class CRF(nn.Module):
    def __init__(self, num_labels):
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros((num_labels, num_labels)))

    def _lengths(self, emissions, mask):
        if mask is None:
            return [emissions.shape[1]] * emissions.shape[0]
        return mask.sum(dim=1).tolist()

    def forward(self, emissions, tags, mask=None):
        loss = 0
        for i, n in enumerate(self._lengths(emissions, mask)):
            loss = loss + negative_log_likelihood(emissions[i, :n], self.transitions, tags[i, :n])
        return loss  # BUG

    def decode(self, emissions, mask=None, constraints=None):
        A = self.transitions.detach()
        E = emissions.detach()
        if constraints is not None:
            A = A + constraints[1]
            E = E + constraints[0]  # BUG
        results = []
        for i, n in enumerate(self._lengths(emissions, mask)):
            path, score = viterbi(E[i, :n], A)
            results.append(path)
        return results
