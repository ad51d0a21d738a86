# module=crf.py exercise=CRF bugs=1 kind=slip ta=0.8 bug=decode adds the constraints to the parameter in place, so they stay after the call
class CRF(nn.Module):
    def __init__(self, num_labels):
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(num_labels, num_labels))

    def _lengths(self, emissions, mask):
        return [emissions.shape[1]] * len(emissions) if mask is None else mask.sum(1).tolist()

    def forward(self, emissions, tags, mask=None):
        losses = [
            negative_log_likelihood(emissions[b, :n], self.transitions, tags[b, :n])
            for b, n in enumerate(self._lengths(emissions, mask))
        ]
        return sum(losses) / len(losses)

    @torch.no_grad()
    def decode(self, emissions, mask=None, constraints=None):
        A = self.transitions
        E = emissions.clone()
        if constraints is not None:
            E[:, 0] += constraints[0]
            A += constraints[1]  # BUG
        return [viterbi(E[b, :n], A)[0] for b, n in enumerate(self._lengths(emissions, mask))]
