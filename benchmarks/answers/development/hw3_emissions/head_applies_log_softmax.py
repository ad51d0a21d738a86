# module=encoder.py exercise=EmissionHead bugs=1 kind=idea ta=0.55 bug=returns log-probabilities instead of raw scores
class EmissionHead(nn.Module):
    def __init__(self, hidden: int, num_labels: int) -> None:
        super().__init__()
        self.linear = nn.Linear(hidden, num_labels, bias=True)

    def forward(self, states: Tensor) -> Tensor:
        logits = self.linear(states)
        return torch.log_softmax(logits, dim=-1)  # BUG
