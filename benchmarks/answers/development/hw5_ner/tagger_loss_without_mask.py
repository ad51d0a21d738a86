# module=tagger.py exercise=CRFTagger bugs=1 kind=slip ta=0.7 bug=the mask is not passed to the CRF's loss
class CRFTagger(nn.Module):
    def __init__(self, encoder, labels):
        super().__init__()
        self.encoder, self.labels = encoder, labels
        self.crf = CRF(len(labels))

    def forward(self, inputs, tags, mask):
        return self.crf(self.encoder(inputs), tags)  # BUG

    def decode(self, inputs, mask, constrained=True):
        rules = bio_constraints(self.labels) if constrained else None
        return self.crf.decode(self.encoder(inputs), mask, rules)
