# module=tagger.py exercise=CRFTagger bugs=1 kind=idea ta=0.6 bug=decodes freely and turns stray I- labels into B-, which is valid but not the best valid sequence
class CRFTagger(nn.Module):
    def __init__(self, encoder: nn.Module, labels: list[str]) -> None:
        super().__init__()
        self.encoder = encoder
        self.labels = labels
        self.crf = CRF(num_labels := len(labels))
        self.num_labels = num_labels

    def forward(self, inputs, tags, mask):
        emissions = self.encoder(inputs)
        return self.crf(emissions, tags, mask)

    def decode(self, inputs, mask, constrained=True):
        paths = self.crf.decode(self.encoder(inputs), mask)  # BUG
        if constrained:
            for path in paths:
                before = "O"
                for t, tag in enumerate(path):
                    name = self.labels[tag]
                    if name.startswith("I-") and before[2:] != name[2:]:  # BUG
                        path[t] = self.labels.index("B-" + name[2:])  # BUG
                    before = name
        return paths
