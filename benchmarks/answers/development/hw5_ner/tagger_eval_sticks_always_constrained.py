# module=tagger.py exercise=CRFTagger bugs=2 kind=slip ta=0.65 bug=decode leaves the model in evaluation mode, and ignores constrained=False
import torch

class CRFTagger(nn.Module):
    def __init__(self, encoder, labels):
        super().__init__()
        self.labels = list(labels)
        self.encoder = encoder
        self.crf = CRF(len(self.labels))
        self.constraints = bio_constraints(self.labels)

    def forward(self, inputs, tags, mask):
        return self.crf(self.encoder(inputs), tags, mask)

    def decode(self, inputs, mask, constrained=True):
        self.eval()  # BUG
        with torch.no_grad():
            scores = self.encoder(inputs)
        return self.crf.decode(scores, mask, self.constraints)  # BUG
