# module=tagger.py exercise=CRFTagger bugs=1 kind=idea ta=0.6 bug=Decodes without constraints and then turns stray I- labels into B-, which is valid but not the best valid sequence.
class CRFTagger(nn.Module):
    def __init__(self, encoder, labels):
        super().__init__()
        self.encoder = encoder
        self.labels = labels
        self.crf = CRF(len(labels))

    def forward(self, inputs, tags, mask):
        return self.crf(self.encoder(inputs), tags, mask)

    def decode(self, inputs, mask, constrained=True):
        paths = self.crf.decode(self.encoder(inputs), mask)
        if constrained:
            for path in paths:  # BUG
                for t, tag in enumerate(path):  # BUG
                    name = self.labels[tag]  # BUG
                    if name.startswith("I-") and (t == 0 or self.labels[path[t - 1]][2:] != name[2:]):  # BUG
                        path[t] = self.labels.index("B-" + name[2:])  # BUG
        return paths
