# module=encoder.py exercise=TinyBertNER bugs=1 kind=slip ta=0.65 bug=the layers are not batch first, and the mask was transposed to fit, so attention runs across the batch
class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.embed = nn.Embedding(vocab, hidden, padding_idx=PAD)
        self.pos = nn.Parameter(torch.randn(POSITIONS, hidden) * 0.02)
        options = dict(dim_feedforward=FEED_FORWARD, dropout=0.0)  # BUG
        self.encoder = nn.Sequential(*[nn.TransformerEncoderLayer(hidden, heads, **options) for _ in range(layers)])
        self.head = EmissionHead(hidden, num_labels)

    def forward(self, ids):
        out = self.embed(ids) + self.pos[: ids.size(1)]
        ignore = (ids == PAD).T  # BUG
        for layer in self.encoder:
            out = layer(out, src_key_padding_mask=ignore)
        return self.head(out)
