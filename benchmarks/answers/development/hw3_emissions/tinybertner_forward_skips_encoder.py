# module=encoder.py exercise=TinyBertNER bugs=1 kind=partial ta=0.5 bug=All four parts are built, but forward sends the embeddings straight to the head.
class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.embed = nn.Embedding(vocab, hidden, padding_idx=PAD)
        self.pos = nn.Parameter(0.02 * torch.randn(POSITIONS, hidden))
        self.encoder = nn.Sequential(
            *[nn.TransformerEncoderLayer(hidden, heads, FEED_FORWARD, 0.0, batch_first=True) for _ in range(layers)]
        )
        self.head = EmissionHead(hidden, num_labels)

    def forward(self, ids):
        x = self.embed(ids) + self.pos[: ids.shape[1]]  # BUG
        # TODO ask in office hours
        return self.head(x)  # BUG
