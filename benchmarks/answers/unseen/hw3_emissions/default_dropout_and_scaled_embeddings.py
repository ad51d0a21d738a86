# module=encoder.py exercise=TinyBertNER bugs=2 kind=slip ta=0.7 bug=Leaves dropout at its default of 0.1, and multiplies the token embeddings by the square root of the width.
import math


class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.d_model = hidden
        self.embed = nn.Embedding(num_embeddings=vocab, embedding_dim=hidden, padding_idx=PAD)
        self.pos = nn.Embedding(num_embeddings=POSITIONS, embedding_dim=hidden)
        encoder_layer = nn.TransformerEncoderLayer(
            d_model=hidden,
            nhead=heads,
            dim_feedforward=FEED_FORWARD,  # BUG
            batch_first=True,  # BUG
        )
        self.encoder = nn.TransformerEncoder(encoder_layer, num_layers=layers, enable_nested_tensor=False)
        self.head = EmissionHead(hidden, num_labels)

    def forward(self, ids):
        positions = torch.arange(ids.shape[1], device=ids.device).unsqueeze(0)
        src = self.embed(ids) * math.sqrt(self.d_model)  # BUG
        src = src + self.pos(positions)
        memory = self.encoder(src, src_key_padding_mask=(ids == PAD))
        return self.head(memory)
