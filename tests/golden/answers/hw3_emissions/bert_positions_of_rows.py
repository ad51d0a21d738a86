# module=encoder.py exercise=TinyBertNER bugs=1 kind=slip bug=the positions count the rows and not the columns
class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.embed = nn.Embedding(vocab, hidden, padding_idx=PAD)
        self.pos = nn.Embedding(POSITIONS, hidden)
        self.encoder = nn.ModuleList(
            nn.TransformerEncoderLayer(hidden, heads, FEED_FORWARD, 0.0, batch_first=True) for _ in range(layers)
        )
        self.head = EmissionHead(hidden, num_labels)

    def forward(self, ids):
        x = self.embed(ids) + self.pos(torch.arange(ids.size(0)))  # BUG
        for layer in self.encoder:
            x = layer(x, src_key_padding_mask=ids.eq(PAD))
        return self.head(x)
