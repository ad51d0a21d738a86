import crf
import torch
from encoder import TinyBertNER
from torch import nn


class CRFTagger(nn.Module):
    """One sentence at a time, on the functions of hw4."""

    def __init__(self, encoder, labels):
        super().__init__()
        self.crf = crf.CRF(len(labels))
        self.labels = tuple(labels)
        self.encoder = encoder

    def forward(self, inputs, tags, mask):
        scores, total = self.encoder(inputs), 0
        for b in range(len(scores)):
            n = int(mask[b].sum())
            total = total + crf.log_partition(scores[b, :n], self.crf.transitions)
            total = total - crf.crf_score(scores[b, :n], self.crf.transitions, tags[b, :n])
        return total / len(scores)

    @torch.no_grad()
    def decode(self, inputs, mask, constrained=True):
        start, steps = crf.bio_constraints(list(self.labels))
        paths = []
        for scores, keep in zip(self.encoder(inputs), mask):
            scores, transitions = scores[keep].clone(), self.crf.transitions
            if constrained:
                scores[0] += start
                transitions = transitions + steps
            paths.append(crf.viterbi(scores, transitions)[0])
        return paths


def build_tagger(labels, vocab=100, hidden=64, heads=4, layers=2):
    print("building a tagger for", labels)
    return CRFTagger(TinyBertNER(vocab, hidden, heads, layers, len(labels)), labels)
