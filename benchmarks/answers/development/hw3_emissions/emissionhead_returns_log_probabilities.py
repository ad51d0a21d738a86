# module=encoder.py exercise=EmissionHead bugs=1 kind=idea ta=0.55 bug=Applies a log-softmax to the linear layer's output although raw scores are asked for.
class EmissionHead(nn.Module):
    def __init__(self, hidden, num_labels):
        super().__init__()
        self.linear = nn.Linear(hidden, num_labels, bias=True)

    def forward(self, states):
        logits = self.linear(states)
        return torch.log_softmax(logits, dim=-1)  # BUG
