# module=encoder.py exercise=TinyBertNER bugs=1 kind=idea ta=0.6 bug=Zeroes the padded input vectors instead of masking attention, so real tokens still attend to padding.
class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.embed = nn.Embedding(vocab, hidden, PAD)
        self.pos = nn.Embedding(POSITIONS, hidden)
        self.encoder = nn.Sequential(
            *[nn.TransformerEncoderLayer(hidden, heads, FEED_FORWARD, 0.0, batch_first=True) for _ in range(layers)]
        )
        self.head = EmissionHead(hidden, num_labels)

    def forward(self, ids):
        real = (ids != PAD).unsqueeze(-1)
        h = self.embed(ids) + self.pos(torch.arange(ids.shape[1]))
        h = self.encoder(h * real)  # BUG
        return self.head(h)
