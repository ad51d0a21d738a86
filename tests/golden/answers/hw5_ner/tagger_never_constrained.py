# module=tagger.py exercise=CRFTagger bugs=1 kind=partial bug=decode does nothing with `constrained`
class CRFTagger(nn.Module):
    def __init__(self, encoder, labels):
        super().__init__()
        self.encoder, self.labels, self.crf = encoder, labels, CRF(len(labels))

    def forward(self, inputs, tags, mask):
        emissions = self.encoder(inputs)
        return self.crf(emissions, tags, mask)

    def decode(self, inputs, mask, constrained=True):
        emissions = self.encoder(inputs)
        return self.crf.decode(emissions, mask)  # BUG
