# module=crf.py exercise=CRF bugs=1 kind=partial ta=0.7 bug=The loss and plain decoding are done, but decode ignores its constraints.
class CRF(nn.Module):
    def __init__(self, num_labels):
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(num_labels, num_labels))

    def forward(self, emissions, tags, mask=None):
        if mask is None:
            mask = torch.ones(emissions.shape[:2], dtype=torch.bool)
        losses = [negative_log_likelihood(e[m], self.transitions, y[m]) for e, y, m in zip(emissions, tags, mask)]
        return torch.stack(losses).mean()

    def decode(self, emissions, mask=None, constraints=None):
        if mask is None:
            mask = torch.ones(emissions.shape[:2], dtype=torch.bool)
        if constraints is not None:
            pass  # BUG
        with torch.no_grad():
            return [viterbi(e[m], self.transitions)[0] for e, m in zip(emissions, mask)]
