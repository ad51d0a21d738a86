# module=crf.py exercise=CRF bugs=1 kind=partial ta=0.5 bug=the loss is done, but decode is still the stub
class CRF(nn.Module):
    def __init__(self, num_labels: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(num_labels, num_labels))

    def forward(self, emissions, tags, mask=None):
        B, T, _ = emissions.shape
        per_sentence = []
        for i in range(B):
            n = T if mask is None else int(mask[i].sum())
            per_sentence.append(negative_log_likelihood(emissions[i, :n], self.transitions, tags[i, :n]))
        return torch.stack(per_sentence).mean()

    def decode(self, emissions, mask=None, constraints=None):
        raise NotImplementedError  # BUG
