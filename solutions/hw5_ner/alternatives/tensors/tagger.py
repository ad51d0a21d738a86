import encoder as hw3
from crf import CRF, bio_constraints
from torch import nn


class CRFTagger(nn.Module):
    def __init__(self, encoder, labels):
        super().__init__()
        self.encoder, self.labels, self.crf = encoder, list(labels), CRF(num_labels=len(labels))
        self.transitions = self.crf.transitions
        for name, scores in zip(("start", "steps"), bio_constraints(labels)):
            self.register_buffer(name, scores)

    def emissions(self, inputs):
        """Shifting all of a word's scores changes neither the loss nor the best path."""
        return self.encoder(inputs).log_softmax(-1)

    def forward(self, inputs, tags, mask):
        return self.crf(self.emissions(inputs), tags.masked_fill(~mask, 0), mask=mask)

    def decode(self, inputs, mask, constrained=True):
        was_training = self.training
        self.eval()
        options = {"constraints": (self.start, self.steps)} if constrained else {}
        paths = self.crf.decode(self.emissions(inputs).detach(), mask=mask, **options)
        self.train(was_training)
        return paths


def build_tagger(labels, vocab=100, hidden=64, heads=4, layers=2):
    tagger = CRFTagger(labels=labels, encoder=hw3.TinyBertNER(vocab, hidden, heads, layers, num_labels=len(labels)))
    nn.init.xavier_uniform_(tagger.encoder.head.linear.weight)
    return tagger
