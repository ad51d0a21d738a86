# module=crf.py exercise=CRF bugs=1 kind=slip ta=0.75 bug=The batched forward pass keeps updating alpha at padded positions, so log Z includes the padding's transitions.
class CRF(nn.Module):
    def __init__(self, num_labels: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(num_labels, num_labels))

    def forward(self, emissions, tags, mask=None):
        if mask is None:
            mask = torch.ones_like(tags, dtype=torch.bool)
        em = emissions.masked_fill(~mask[..., None], 0.0)
        y = tags.masked_fill(~mask, 0)
        gold = em.gather(2, y[..., None]).squeeze(2).sum(1)
        gold = gold + (self.transitions[y[:, :-1], y[:, 1:]] * mask[:, 1:]).sum(1)
        alpha = em[:, 0]
        for t in range(1, em.size(1)):
            alpha = (alpha[:, :, None] + self.transitions).logsumexp(1) + em[:, t]  # BUG
        return (alpha.logsumexp(1) - gold).mean()

    @torch.no_grad()
    def decode(self, emissions, mask=None, constraints=None):
        start, extra = constraints if constraints is not None else (0.0, 0.0)
        paths = []
        for b, em in enumerate(emissions):
            em = (em if mask is None else em[mask[b]]).clone()
            em[0] += start
            paths.append(viterbi(em, self.transitions + extra)[0])
        return paths
