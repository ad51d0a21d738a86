"""Given, for the experiment: a frozen pretrained encoder under your alignment, head and CRF."""

from collections.abc import Iterable

import torch
from batches import first_pieces
from encoder import EmissionHead
from fitting import Reader
from reporting import progress
from subwords import align_labels
from synthetic import Sentence
from tagger import CRFTagger
from torch import Tensor

PIECES_PER_BATCH = 1024
Words = tuple[str, ...]


class Head(EmissionHead):
    """Your head, for vectors that are stored at half precision."""

    def forward(self, states: Tensor) -> Tensor:
        return super().forward(states.float())


class Pretrained:
    """Runs the encoder over the sentences once, and keeps a vector for each word."""

    lr = 5e-4

    def __init__(self, name: str, sentences: Iterable[Sentence], bfloat16: bool = False) -> None:
        import transformers

        transformers.logging.set_verbosity_error()
        try:
            self.model = transformers.AutoModel.from_pretrained(name).eval()
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        except (OSError, ValueError) as error:
            raise SystemExit(f"Could not load the encoder {name}: {' '.join(str(error).split())[:300]}") from None
        tokenizer, config = self.tokenizer, self.model.config
        if len(tokenizer) <= len(tokenizer.all_special_tokens):
            raise SystemExit(f"{name} has no tokenizer. Save the model's tokenizer in the same folder.")
        if config.is_encoder_decoder or not (tokenizer.is_fast and tokenizer.pad_token and tokenizer.unk_token):
            raise SystemExit(f"{name} is not an encoder like BERT, with a fast tokenizer that can pad.")
        self.name = name
        self.model.to(torch.bfloat16 if bfloat16 else torch.float32)
        # Models like RoBERTa keep two of their positions for themselves.
        self.limit = min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 512) - 2)

        parts = {words: self._parts(words) for words in {tuple(word for word, _ in s): None for s in sentences}}
        vectors = self._encode({part: size for found in parts.values() for part, size in found})
        self.vectors = {
            words: torch.cat([vectors[part] for part, _ in found]) if len(found) > 1 else vectors[found[0][0]]
            for words, found in parts.items()
        }

    def start(self, labels: list[str], sentences: list[Sentence]) -> tuple[CRFTagger, Reader]:
        width = next(iter(self.vectors.values())).shape[1]
        return CRFTagger(Head(width, len(labels)), labels), lambda words: self.vectors[tuple(words)]

    def _parts(self, words: Words) -> list[tuple[Words, int]]:
        """Runs of words that fit the encoder and give every word a piece, each with its number of pieces."""
        word_ids = self.tokenizer(list(words), is_split_into_words=True).word_ids()
        if dropped := set(range(len(words))) - set(word_ids):  # A tokenizer discards some characters.
            return self._parts(tuple(self.tokenizer.unk_token if n in dropped else w for n, w in enumerate(words)))
        if len(word_ids) <= self.limit or len(words) == 1:  # Of one long word, only the first piece is needed.
            return [(words, len(word_ids))]
        return self._parts(words[: len(words) // 2]) + self._parts(words[len(words) // 2 :])

    def _encode(self, sizes: dict[Words, int]) -> dict[Words, Tensor]:
        batches: list[list[Words]] = [[]]
        for words in sorted(sizes, key=sizes.__getitem__):  # Similar lengths waste little on padding.
            if sizes[words] * len(batches[-1]) > PIECES_PER_BATCH:
                batches.append([])
            batches[-1].append(words)

        vectors = {}
        for batch in progress(batches, f"Running {self.name}"):
            pieces = self.tokenizer(
                [list(words) for words in batch],
                is_split_into_words=True,
                padding=True,
                truncation=True,
                max_length=self.limit,
                return_tensors="pt",
            )
            with torch.no_grad():
                layers = self.model(**pieces, output_hidden_states=True).hidden_states
            # The last layer is tuned to guessing masked words. Layers from all depths together tag better.
            states = torch.cat([layers[(len(layers) - 1) * quarter // 4] for quarter in (1, 2, 3, 4)], dim=2)
            # Any labels will mark the first pieces, and the vectors then serve for gold and weak labels alike.
            marks = [align_labels(pieces.word_ids(row), [0] * len(words)) for row, words in enumerate(batch)]
            for words, (found, _) in zip(batch, first_pieces(states.float(), torch.tensor(marks)), strict=True):
                vectors[words] = found.half()
        return vectors
