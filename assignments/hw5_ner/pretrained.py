"""Given, for the experiment: a pretrained encoder, frozen or fine-tuned, under your alignment, head and CRF."""

import copy
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

import torch
from batches import first_pieces
from encoder import EmissionHead
from fitting import Reader
from reporting import progress
from subwords import align_labels
from synthetic import Sentence
from tagger import CRFTagger
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

PIECES_PER_BATCH = 1024
PIECES_PER_TRAINING_PASS = 256
PIECES_PER_WORD = 6  # Fine-tuning drops a word's later pieces, which are mostly the tails of web addresses.
HIDDEN = 256
QUARTERS = (1, 2, 3, 4)  # A word's vector joins the layers that lie so many quarters of the way up.
Words = tuple[str, ...]
Key = TypeVar("Key")


class Download:
    """A pretrained model with its tokenizer, from a model hub or a folder."""

    def __init__(self, name: str) -> None:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.model = transformers.AutoModel.from_pretrained(name).float().eval()
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        except (OSError, ValueError) as error:
            raise SystemExit(f"Could not load the encoder {name}: {' '.join(str(error).split())[:300]}") from None
        tokenizer, config = self.tokenizer, self.model.config
        if len(tokenizer) <= len(tokenizer.all_special_tokens):
            raise SystemExit(f"{name} has no tokenizer. Save the model's tokenizer in the same folder.")
        if config.is_encoder_decoder or not (tokenizer.is_fast and tokenizer.pad_token and tokenizer.unk_token):
            raise SystemExit(f"{name} is not an encoder like BERT, with a fast tokenizer that can pad.")
        self.name = name
        self.source = str(Path(name).resolve()) if Path(name).is_dir() else name  # good from any working folder
        # Models like RoBERTa keep two of their positions for themselves.
        self.limit = min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 512) - 2)


def by_length(sizes: Mapping[Key, int], pieces: int) -> list[list[Key]]:
    """Group sequences into batches of about so many pieces. Similar lengths waste little on padding."""
    batches: list[list[Key]] = []
    for key in sorted(sizes, key=sizes.__getitem__):
        if not batches or sizes[key] * len(batches[-1]) > pieces:
            batches.append([])
        batches[-1].append(key)
    return batches


class Head(nn.Module):
    """One hidden layer and then your head. A vector's numbers are first brought to one scale, since a few are huge."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int, num_labels: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        self.hidden = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, HIDDEN), nn.GELU(), nn.Dropout(0.2))
        self.head = EmissionHead(HIDDEN, num_labels)

    def calibrate(self, vectors: Tensor) -> None:
        """Take the scale from a sample of word vectors, (N, H)."""
        self.mean = vectors.float().mean(dim=0)
        self.deviation = vectors.float().std(dim=0, correction=0) + 1e-3

    def forward(self, vectors: Tensor) -> Tensor:
        real = vectors.any(dim=2)  # Padding is all zeros, and passing over it halves the work.
        states = torch.zeros(*real.shape, HIDDEN)  # (B, T, HIDDEN)
        states[real] = self.hidden((vectors[real].float() - self.mean) / self.deviation)
        return self.head(states)


class Frozen(Download):
    """Runs the encoder over the sentences once, and keeps a vector for each word. Only the head and the CRF learn."""

    lr = 5e-4
    fine_tuned = False

    def __init__(self, name: str, sentences: Iterable[Sentence] = (), bfloat16: bool = False) -> None:
        super().__init__(name)
        self.model.to(torch.bfloat16 if bfloat16 else torch.float32)
        self.vectors = self._read_all({tuple(word for word, _ in s): None for s in sentences})

    def __call__(self, words: list[str]) -> Tensor:
        """The (T, H) vectors of a sentence. One that was not given at the start is encoded now."""
        key = tuple(words)
        return self.vectors[key] if key in self.vectors else self._read_all([key])[key]

    def untrained(self, labels: list[str]) -> CRFTagger:
        return CRFTagger(Head(len(QUARTERS) * self.model.config.hidden_size, len(labels)), labels)

    def start(self, labels: list[str], sentences: list[Sentence]) -> tuple[CRFTagger, Reader]:
        tagger = self.untrained(labels)
        sample = sentences[:: 1 + len(sentences) // 500]
        assert isinstance(tagger.encoder, Head)
        tagger.encoder.calibrate(torch.cat([self([word for word, _ in sentence]) for sentence in sample]))
        return tagger, self

    def _read_all(self, sentences: Iterable[Words]) -> dict[Words, Tensor]:
        parts = {words: self._parts(words) for words in sentences}
        vectors = self._encode({part: size for found in parts.values() for part, size in found})
        return {
            words: torch.cat([vectors[part] for part, _ in found]) if len(found) > 1 else vectors[found[0][0]]
            for words, found in parts.items()
        }

    def _parts(self, words: Words) -> list[tuple[Words, int]]:
        """Runs of words that fit the encoder and give every word a piece, each with its number of pieces."""
        word_ids = self.tokenizer(list(words), is_split_into_words=True).word_ids()
        if dropped := set(range(len(words))) - set(word_ids):  # A tokenizer discards some characters.
            return self._parts(tuple(self.tokenizer.unk_token if n in dropped else w for n, w in enumerate(words)))
        if len(word_ids) <= self.limit or len(words) == 1:  # Of one long word, only the first piece is needed.
            return [(words, len(word_ids))]
        return self._parts(words[: len(words) // 2]) + self._parts(words[len(words) // 2 :])

    def _encode(self, sizes: dict[Words, int]) -> dict[Words, Tensor]:
        batches = by_length(sizes, PIECES_PER_BATCH)
        vectors = {}
        for batch in progress(batches, f"Running {self.name}") if len(batches) > 1 else batches:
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
            states = torch.cat([layers[(len(layers) - 1) * quarter // 4] for quarter in QUARTERS], dim=2)
            # Any labels will mark the first pieces, and the vectors then serve for gold and weak labels alike.
            marks = [align_labels(pieces.word_ids(row), [0] * len(words)) for row, words in enumerate(batch)]
            for words, (found, _) in zip(batch, first_pieces(states.float(), torch.tensor(marks)), strict=True):
                vectors[words] = found.half()
        return vectors


class FineTuned(Download):
    """Trains the encoder's layers together with your head and your CRF, as the lesson does."""

    lr = 6e-5
    fine_tuned = True

    def __init__(self, name: str, bfloat16: bool = False) -> None:
        super().__init__(name)
        self.bfloat16 = bfloat16

    def __call__(self, words: list[str]) -> Tensor:
        """The (T, PIECES_PER_WORD) piece ids of a sentence, each plus 1, so that 0 is padding as in `make_batch`."""
        inputs = torch.zeros(len(words), PIECES_PER_WORD, dtype=torch.long)
        for row, ids in zip(inputs, self.tokenizer(words, add_special_tokens=False).input_ids):
            kept = ids[:PIECES_PER_WORD] or [self.tokenizer.unk_token_id]  # A tokenizer discards some characters.
            row[: len(kept)] = torch.tensor(kept) + 1
        return inputs

    def untrained(self, labels: list[str]) -> CRFTagger:
        return CRFTagger(WholeEncoder(self, len(labels)), labels)

    def start(self, labels: list[str], sentences: list[Sentence]) -> tuple[CRFTagger, Reader]:
        return self.untrained(labels), self


class WholeEncoder(nn.Module):
    """A copy of the pretrained model, and then your head on each word's first piece.

    Only the pretrained model moves to a GPU, so your own code meets ordinary tensors.
    """

    def __init__(self, pretrained: FineTuned, num_labels: int) -> None:
        super().__init__()
        self.device = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
        self.model = copy.deepcopy(pretrained.model).to(self.device)
        self.model.get_input_embeddings().requires_grad_(False)  # They are many, and few occur in a small corpus.
        self.dropout = nn.Dropout(0.1)
        self.head = EmissionHead(self.model.config.hidden_size, num_labels)
        self.in_bfloat16 = pretrained.bfloat16
        self.opening, self.closing = pretrained.tokenizer("").input_ids  # such as [CLS] and [SEP]
        self.padding = pretrained.tokenizer.pad_token_id
        self.most_words = (pretrained.limit - 2) // PIECES_PER_WORD  # A longer sentence is read in parts.

    def forward(self, inputs: Tensor) -> Tensor:
        """From (B, T, PIECES_PER_WORD) piece ids to (B, T, L) emission scores."""
        real = inputs.any(dim=2)  # (B, T)
        parts = [part for row, keep in zip(inputs, real) for part in row[keep].split(self.most_words)]
        sizes = {number: int(part.count_nonzero()) for number, part in enumerate(parts)}
        vectors: dict[int, Tensor] = {}
        with torch.autocast(self.model.device.type, torch.bfloat16, enabled=self.in_bfloat16):
            for numbers in by_length(sizes, PIECES_PER_BATCH if self.device else PIECES_PER_TRAINING_PASS):
                vectors.update(zip(numbers, self._word_vectors([parts[number] for number in numbers])))
        states = torch.zeros(*real.shape, self.model.config.hidden_size)  # (B, T, H)
        states[real] = torch.cat([vectors[number] for number in sizes])
        return self.head(self.dropout(states))

    def _word_vectors(self, parts: list[Tensor]) -> list[Tensor]:
        ids, marks = [], []
        for part in parts:
            word_ids = [None, *part.nonzero()[:, 0].tolist(), None]
            ids.append(torch.tensor([self.opening, *(part[part > 0] - 1).tolist(), self.closing]))
            marks.append(torch.tensor(align_labels(word_ids, [0] * len(part))))
        pieces = pad_sequence(ids, batch_first=True, padding_value=self.padding).to(self.device)  # (B, P)
        attended = pad_sequence([torch.ones_like(row) for row in ids], batch_first=True).to(self.device)
        states = self.model(input_ids=pieces, attention_mask=attended).last_hidden_state.float().cpu()  # (B, P, H)
        return [found for found, _ in first_pieces(states, pad_sequence(marks, batch_first=True, padding_value=-100))]
