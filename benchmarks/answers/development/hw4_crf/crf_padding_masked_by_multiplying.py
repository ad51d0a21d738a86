# module=crf.py exercise=CRF bugs=1 kind=edge ta=0.9 bug=Padded emissions are zeroed by multiplying with the mask, so -inf in the padding makes the loss NaN.
class CRF(nn.Module):
    def __init__(self, num_labels):
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(num_labels, num_labels))

    def forward(self, emissions, tags, mask=None):
        if mask is None:
            mask = torch.ones_like(tags, dtype=torch.bool)
        y = tags.masked_fill(~mask, 0)
        em = emissions * mask.unsqueeze(-1)  # BUG
        gold = em.gather(2, y.unsqueeze(-1)).sum((1, 2))
        gold = gold + (self.transitions[y[:, :-1], y[:, 1:]] * mask[:, 1:]).sum(1)
        alpha = em[:, 0]
        for t in range(1, em.size(1)):
            nxt = torch.logsumexp(alpha.unsqueeze(2) + self.transitions, dim=1) + em[:, t]
            alpha = torch.where(mask[:, t, None], nxt, alpha)
        return (alpha.logsumexp(1) - gold).mean()

    @torch.no_grad()
    def decode(self, emissions, mask=None, constraints=None):
        start, extra = constraints if constraints is not None else (0.0, 0.0)
        paths = []
        for b, row in enumerate(emissions):
            row = (row if mask is None else row[mask[b]]).clone()
            row[0] += start
            paths.append(viterbi(row, self.transitions + extra)[0])
        return paths
