# module=encoder.py exercise=TinyBertNER bugs=2 kind=slip ta=0.65 bug=Dropout is left at its default, and the padding mask is True at the real tokens.
class TinyBertNER(nn.Module):
    def __init__(
        self, vocab: int = 100, hidden: int = 64, heads: int = 4, layers: int = 2, num_labels: int = 7
    ) -> None:
        super().__init__()
        self.embed = nn.Embedding(num_embeddings=vocab, embedding_dim=hidden, padding_idx=PAD)
        self.pos = nn.Embedding(num_embeddings=POSITIONS, embedding_dim=hidden)
        layer = nn.TransformerEncoderLayer(
            d_model=hidden, nhead=heads, dim_feedforward=FEED_FORWARD, batch_first=True  # BUG
        )
        self.encoder = nn.TransformerEncoder(layer, num_layers=layers, enable_nested_tensor=False)
        self.head = EmissionHead(hidden, num_labels)

    def forward(self, ids: Tensor) -> Tensor:
        batch_size, length = ids.shape
        positions = torch.arange(length, device=ids.device).expand(batch_size, length)
        x = self.embed(ids) + self.pos(positions)
        attention_mask = ids != PAD  # BUG
        x = self.encoder(x, src_key_padding_mask=attention_mask)
        return self.head(x)
