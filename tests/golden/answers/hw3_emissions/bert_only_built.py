# module=encoder.py exercise=TinyBertNER bugs=1 kind=partial bug=the layers are right, and forward is still the stub
class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.embed = nn.Embedding(vocab, hidden, padding_idx=PAD)
        self.pos = nn.Embedding(POSITIONS, hidden)
        block = nn.TransformerEncoderLayer(hidden, heads, dim_feedforward=FEED_FORWARD, dropout=0.0, batch_first=True)
        self.encoder = nn.TransformerEncoder(block, num_layers=layers, enable_nested_tensor=False)
        self.head = EmissionHead(hidden, num_labels)

    def forward(self, ids):
        raise NotImplementedError  # BUG
