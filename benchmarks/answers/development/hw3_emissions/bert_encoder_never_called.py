# module=encoder.py exercise=TinyBertNER bugs=1 kind=partial ta=0.45 bug=all four parts are built, but forward does not run the encoder
class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.embed = nn.Embedding(vocab, hidden, padding_idx=PAD)
        self.pos = nn.Embedding(POSITIONS, hidden)
        self.encoder = nn.TransformerEncoder(
            nn.TransformerEncoderLayer(hidden, heads, FEED_FORWARD, dropout=0, batch_first=True),
            layers,
            enable_nested_tensor=False,
        )
        self.head = EmissionHead(hidden, num_labels)

    def forward(self, ids):
        x = self.embed(ids) + self.pos.weight[: ids.shape[1]]  # BUG
        return self.head(x)  # BUG
