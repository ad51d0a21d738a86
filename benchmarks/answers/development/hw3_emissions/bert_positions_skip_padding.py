# module=encoder.py exercise=TinyBertNER bugs=1 kind=edge ta=0.88 bug=positions count only real tokens, which is wrong when padding comes before or between them
class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.embed = nn.Embedding(vocab, hidden, PAD)
        self.pos = nn.Embedding(POSITIONS, hidden)
        self.encoder = nn.ModuleList()
        for _ in range(layers):
            self.encoder.append(nn.TransformerEncoderLayer(hidden, heads, FEED_FORWARD, 0.0, batch_first=True))
        self.head = EmissionHead(hidden, num_labels)

    def forward(self, ids):
        real = ids != PAD
        where = (real.cumsum(dim=1) - 1).clamp(min=0)  # BUG
        x = self.embed(ids) + self.pos(where)
        for layer in self.encoder:
            x = layer(x, src_key_padding_mask=~real)
        return self.head(x)
