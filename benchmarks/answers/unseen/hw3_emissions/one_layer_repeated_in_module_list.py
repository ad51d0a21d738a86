# module=encoder.py exercise=TinyBertNER bugs=1 kind=slip ta=0.8 bug=Repeats one encoder layer object in the ModuleList, so all layers share their weights.
class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.embed = nn.Embedding(vocab, hidden, padding_idx=PAD)
        self.pos = nn.Embedding(POSITIONS, hidden)
        block = nn.TransformerEncoderLayer(hidden, heads, FEED_FORWARD, dropout=0.0, batch_first=True)
        self.encoder = nn.ModuleList([block for _ in range(layers)])  # BUG
        self.head = EmissionHead(hidden, num_labels)

    def forward(self, ids):
        x = self.embed(ids) + self.pos.weight[: ids.size(1)]
        for block in self.encoder:
            x = block(x, src_key_padding_mask=ids.eq(PAD))
        return self.head(x)
