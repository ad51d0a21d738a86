"""The course's own CRFTagger and training loop, over an encoder that adds up the scores of a word's features."""

import torch
from batches import make_batch
from tagger import CRFTagger
from torch import nn
from training import train


class FeatureScores(nn.Module):
    def __init__(self, features, labels):
        super().__init__()
        self.table = nn.Embedding.from_pretrained(torch.zeros(features, labels), freeze=False)
        self.dropout = nn.Dropout2d(0.2)

    def forward(self, ids):
        scores = self.table(ids)
        return self.dropout(scores.flatten(0, 1)[..., None]).view_as(scores).sum(2)


def best_tagger(labels, training, sentences):
    index = {}

    def encode(words):
        rows = []
        for left, word, right in zip(["^", *words], words, [*words[1:], "$"]):
            shapes = [(other.istitle(), len(other)) for other in (left, word, right)]
            values = [left.lower(), word.lower(), right.lower(), (word[-2:], word.istitle()), *shapes, tuple(shapes)]
            rows.append([index.setdefault(feature, len(index)) for feature in enumerate(values)])
        return torch.tensor(rows)

    examples = [(encode([w for w, _ in s]), torch.tensor([labels.index(t) for _, t in s])) for s in training]
    inputs, _, mask = make_batch([(encode(words), torch.zeros(len(words), dtype=torch.long)) for words in sentences])
    model = CRFTagger(FeatureScores(len(index), len(labels)), labels)
    train(model, examples, epochs=8, batch_size=50, lr=0.1)
    with torch.no_grad():
        return [[labels[tag] for tag in path] for path in model.eval().decode(inputs, mask)]
