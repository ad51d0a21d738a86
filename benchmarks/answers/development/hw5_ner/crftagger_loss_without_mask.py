# module=tagger.py exercise=CRFTagger bugs=1 kind=slip ta=0.75 bug=The mask is not passed to the CRF in forward, so the padding is scored.
import torch


class CRFTagger(nn.Module):
    def __init__(self, encoder: nn.Module, labels: list[str]) -> None:
        super().__init__()
        self.encoder, self.labels = encoder, labels
        self.crf = CRF(num_labels=len(labels))

    def forward(self, inputs: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        emissions = self.encoder(inputs)
        loss = self.crf(emissions, tags)  # BUG
        return loss

    def decode(self, inputs: Tensor, mask: Tensor, constrained: bool = True) -> list[list[int]]:
        rules = None
        if constrained:
            rules = bio_constraints(self.labels)
        with torch.no_grad():
            return self.crf.decode(self.encoder(inputs), mask, rules)
