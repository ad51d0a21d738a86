"""Given: the entities that a trained tagger finds in a sentence, and how sure its CRF is of each."""

import torch
from bio import bio_decode
from crf import bio_constraints, log_partition
from tagger import CRFTagger
from torch import Tensor

Span = tuple[str, int, int]


@torch.no_grad()
def find_entities(tagger: CRFTagger, inputs: Tensor) -> dict[Span, float]:
    """Decode one sentence, given as (T) word ids or (T, H) word vectors, under the BIO constraints.

    Return its entities from left to right, each with its probability.
    """
    labels = list(tagger.labels)
    (path,) = tagger.decode(inputs[None], torch.ones(1, len(inputs), dtype=torch.bool))
    start, steps = bio_constraints(labels)
    emissions = tagger.encoder(inputs[None])[0].float().clone()  # (T, L)
    emissions[0] += start
    transitions = tagger.crf.transitions + steps
    spans = bio_decode([labels[tag] for tag in path])
    return {span: span_probability(emissions, transitions, labels, span) for span in spans}


def span_probability(emissions: Tensor, transitions: Tensor, labels: list[str], span: Span) -> float:
    """The total probability of the paths that have exactly this entity: their Z, over the Z of all paths."""
    kind, start, end = span
    begin, inside = labels.index(f"B-{kind}"), labels.index(f"I-{kind}")
    allowed = torch.ones_like(emissions, dtype=torch.bool)  # (T, L)
    allowed[start:end] = False
    allowed[start, begin] = True
    allowed[start + 1 : end, inside] = True
    allowed[end : end + 1, inside] = False  # The entity must not run on.
    with_entity = log_partition(emissions.masked_fill(~allowed, -torch.inf), transitions)
    return float((with_entity - log_partition(emissions, transitions)).exp().clamp(max=1))
