# module=crf.py exercise=CRF bugs=1 kind=edge ta=0.9 bug=padding is removed from the gold score by multiplying with the mask, which gives NaN when it holds -inf
class CRF(nn.Module):
    def __init__(self, num_labels: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros((num_labels, num_labels)))

    def forward(self, emissions, tags, mask=None):
        if mask is None:
            mask = torch.ones_like(tags, dtype=torch.bool)
        y = tags.masked_fill(~mask, 0)
        unary = emissions.gather(2, y.unsqueeze(2)).squeeze(2)
        gold = (unary * mask).sum(1)  # BUG
        gold = gold + (self.transitions[y[:, :-1], y[:, 1:]] * mask[:, 1:]).sum(1)
        alpha = emissions[:, 0]
        for t in range(1, emissions.size(1)):
            step = torch.logsumexp(alpha.unsqueeze(2) + self.transitions, dim=1) + emissions[:, t]
            alpha = torch.where(mask[:, t, None], step, alpha)
        return (alpha.logsumexp(1) - gold).mean()

    def decode(self, emissions, mask=None, constraints=None):
        start, extra = constraints if constraints is not None else (0.0, 0.0)
        paths = []
        for b, sentence in enumerate(emissions.detach()):
            sentence = sentence.clone() if mask is None else sentence[mask[b]]
            sentence[0] += start
            paths.append(viterbi(sentence, self.transitions.detach() + extra)[0])
        return paths
