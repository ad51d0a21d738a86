# module=crf.py exercise=CRF bugs=1 kind=slip bug=the loss is summed over the sentences and not averaged
class CRF(nn.Module):
    def __init__(self, num_labels):
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(num_labels, num_labels))

    def lengths(self, emissions, mask):
        return [emissions.shape[1]] * len(emissions) if mask is None else mask.sum(1).tolist()

    def forward(self, emissions, tags, mask=None):
        losses = []
        for b, n in enumerate(self.lengths(emissions, mask)):
            losses.append(negative_log_likelihood(emissions[b, :n], self.transitions, tags[b, :n]))
        return torch.stack(losses).sum()  # BUG

    def decode(self, emissions, mask=None, constraints=None):
        start, moves = constraints or (0, 0)
        paths = []
        for b, n in enumerate(self.lengths(emissions, mask)):
            rows = emissions[b, :n].detach().clone()
            rows[0] += start
            paths.append(viterbi(rows, self.transitions.detach() + moves)[0])
        return paths
