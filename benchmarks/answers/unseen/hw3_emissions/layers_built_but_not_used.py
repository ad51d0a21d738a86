# module=encoder.py exercise=TinyBertNER bugs=1 kind=partial ta=0.4 bug=Builds all four parts, but forward only embeds the tokens and applies the head.
class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.embed = nn.Embedding(vocab, hidden, padding_idx=PAD)
        self.pos = nn.Embedding(POSITIONS, hidden)
        one = nn.TransformerEncoderLayer(hidden, heads, dim_feedforward=FEED_FORWARD, dropout=0, batch_first=True)
        self.encoder = nn.TransformerEncoder(one, layers)
        self.head = EmissionHead(hidden, num_labels)

    def forward(self, ids):
        x = self.embed(ids)  # BUG
        return self.head(x)  # BUG
