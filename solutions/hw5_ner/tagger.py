"""An encoder with a CRF on top. `crf` and `encoder` are your own modules from earlier assignments."""

from crf import CRF, bio_constraints
from encoder import TinyBertNER
from torch import Tensor, nn


class CRFTagger(nn.Module):
    """Scores each word with an encoder, and whole tag sequences with a CRF.

    `encoder` is any module that, called on a batch's inputs alone, gives (B, T, L) emission
    scores: a TinyBertNER on ids, or an EmissionHead on word vectors. `labels` names the L label
    ids: "O", and "B-X" and "I-X" for each type, in any order.

    The tagger keeps both, as `encoder` and `labels`, and has a `CRF` over the L labels as `crf`.
    Its parameters are those of the encoder and of the CRF, and no others.

    Both methods take a batch as `make_batch` gives it, where only the mask tells which words
    are real. They leave their arguments, and the training or evaluation mode, as they were.
    T may be up to 300, and scores lie between -1000 and 1000.

    Example: with labels ["O", "B-PER", "I-PER"], all transitions 0, and an encoder that gives
    [[[0, 1, 3], [0, 0, 2]]], `decode` returns [[1, 2]], or [[2, 2]] with `constrained=False`.
    """

    def __init__(self, encoder: nn.Module, labels: list[str]) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.encoder = encoder
        self.labels = labels
        self.crf = CRF(len(labels))
        ### END SOLUTION

    def forward(self, inputs: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """Return the CRF's negative log-likelihood of `tags`, averaged over the sentences.

        It is 0-d, and differentiable in every parameter. No constraints apply in training.
        """
        ### BEGIN SOLUTION
        return self.crf(self.encoder(inputs), tags, mask)
        ### END SOLUTION

    def decode(self, inputs: Tensor, mask: Tensor, constrained: bool = True) -> list[list[int]]:
        """Return each sentence's best label ids, one for each real word.

        With `constrained`, that is the best of the valid BIO sequences; without, the best of
        all sequences. Of tied ones, any will do. Decoding changes no parameter.
        """
        ### BEGIN SOLUTION
        constraints = bio_constraints(self.labels) if constrained else None
        return self.crf.decode(self.encoder(inputs), mask, constraints)
        ### END SOLUTION


def build_tagger(labels: list[str], vocab: int = 100, hidden: int = 64, heads: int = 4, layers: int = 2) -> CRFTagger:
    """Return a new, untrained CRFTagger for `labels`, whose encoder is a TinyBertNER of these sizes.

    Example: with the seven labels of PER, ORG and LOC and the default sizes, it has
    81,991 + 7 * 7 = 82,040 parameters.
    """
    ### BEGIN SOLUTION
    encoder = TinyBertNER(vocab=vocab, hidden=hidden, heads=heads, layers=layers, num_labels=len(labels))
    return CRFTagger(encoder, labels)
    ### END SOLUTION
