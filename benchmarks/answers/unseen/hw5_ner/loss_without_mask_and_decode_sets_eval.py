# module=tagger.py exercise=CRFTagger bugs=2 kind=slip ta=0.6 bug=The loss is computed without the mask, and decode leaves the tagger in evaluation mode.
import torch


class CRFTagger(nn.Module):
    def __init__(self, encoder: nn.Module, labels: list[str]) -> None:
        super().__init__()
        self.encoder, self.labels = encoder, labels
        self.crf = CRF(num_labels=len(labels))

    def forward(self, inputs: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        emissions = self.encoder(inputs)
        return self.crf(emissions, tags)  # BUG

    def decode(self, inputs: Tensor, mask: Tensor, constrained: bool = True) -> list[list[int]]:
        self.eval()  # BUG
        with torch.no_grad():
            rules = bio_constraints(self.labels) if constrained else None
            return self.crf.decode(self.encoder(inputs), mask, rules)
