# module=crf.py exercise=CRF bugs=2 kind=slip ta=0.65 bug=the loss is averaged over tokens, and decode ignores the start constraint
class CRF(nn.Module):
    def __init__(self, num_labels):
        super().__init__()
        self.num_labels = num_labels
        self.transitions = nn.Parameter(torch.zeros(num_labels, num_labels))

    def forward(self, emissions, tags, mask=None):
        if mask is None:
            mask = torch.ones(emissions.shape[:2], dtype=torch.bool)
        total = 0
        for e, y, m in zip(emissions, tags, mask):
            total = total + negative_log_likelihood(e[m], self.transitions, y[m])
        return total / mask.sum()  # BUG

    def decode(self, emissions, mask=None, constraints=None):
        if mask is None:
            mask = torch.ones(emissions.shape[:2], dtype=torch.bool)
        trans = self.transitions.detach()
        if constraints is not None:
            trans = trans + constraints[1]  # BUG
        result = []
        for e, m in zip(emissions.detach(), mask):
            path, _ = viterbi(e[m], trans)
            result.append(path)
        return result
