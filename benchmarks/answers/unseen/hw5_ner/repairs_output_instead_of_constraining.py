# module=tagger.py exercise=CRFTagger bugs=1 kind=idea ta=0.6 bug=Decodes without constraints and then rewrites stray I- labels as B-, which is valid but not the best valid sequence.
class CRFTagger(nn.Module):
    def __init__(self, encoder, labels):
        super().__init__()
        self.encoder = encoder
        self.labels = labels
        self.crf = CRF(len(labels))

    def forward(self, inputs, tags, mask):
        return self.crf(self.encoder(inputs), tags, mask)

    def _make_valid(self, path):
        fixed, last = [], "O"
        for i in path:
            name = self.labels[i]
            if name.startswith("I-") and last[2:] != name[2:]:
                name = "B-" + name[2:]
            fixed.append(self.labels.index(name))
            last = name
        return fixed

    def decode(self, inputs, mask, constrained=True):
        paths = self.crf.decode(self.encoder(inputs), mask)
        if constrained:
            paths = [self._make_valid(p) for p in paths]  # BUG
        return paths
