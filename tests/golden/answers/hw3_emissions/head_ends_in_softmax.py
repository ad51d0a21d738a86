# module=encoder.py exercise=EmissionHead bugs=1 kind=idea bug=it gives probabilities, and the model that uses it is right
class EmissionHead(nn.Module):
    def __init__(self, hidden, num_labels):
        super().__init__()
        self.linear = nn.Linear(hidden, num_labels)

    def forward(self, states):
        scores = self.linear(states)
        return scores.softmax(-1)  # BUG
