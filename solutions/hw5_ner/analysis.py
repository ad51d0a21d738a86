"""What did the CRF learn, and what does it buy? `bio`, `metrics` and `tagging` are your own earlier modules."""

import torch
from batches import make_batch
from bio import is_valid_sequence
from metrics import span_f1, token_accuracy
from tagger import CRFTagger
from tagging import greedy_decode
from torch import Tensor


def compare_decoders(
    tagger: CRFTagger, examples: list[tuple[Tensor, Tensor]], batch_size: int = 64
) -> dict[str, dict[str, float]]:
    """Tag one or more examples in three ways, and score each way against their gold tags.

    The result has three keys:

    - "greedy": each word takes the label with its highest emission score.
    - "viterbi": the tagger's best sequence, without constraints.
    - "constrained": its best valid BIO sequence.

    Each maps to a dict with three keys, all over the whole of `examples`:

    - "accuracy": token accuracy, from 0 to 1.
    - "f1": strict entity F1, from 0 to 1, and 0 when no entity is right.
    - "invalid": the number of sentences whose predicted labels are not valid BIO.

    The tagger may arrive in training mode, and must be run in evaluation mode. You may leave it
    in either. To limit memory, give its encoder at most `batch_size` sentences at once; no result
    depends on that number. The weights and examples are left as they were. Tests have up to 300
    sentences of up to 300 words.

    Example: for the one sentence and the tagger of CRFTagger's example, with gold tags [1, 2],
    "greedy" and "viterbi" have {"accuracy": 0.5, "f1": 0.0, "invalid": 1}, and "constrained"
    has {"accuracy": 1.0, "f1": 1.0, "invalid": 0}.
    """
    ### BEGIN SOLUTION
    tagger.eval()
    paths: dict[str, list[list[int]]] = {"greedy": [], "viterbi": [], "constrained": []}
    with torch.no_grad():
        for start in range(0, len(examples), batch_size):
            inputs, _, mask = make_batch(examples[start : start + batch_size])
            paths["greedy"] += greedy_decode(tagger.encoder(inputs), mask)
            paths["viterbi"] += tagger.decode(inputs, mask, constrained=False)
            paths["constrained"] += tagger.decode(inputs, mask, constrained=True)

    gold = [[tagger.labels[tag] for tag in tags.tolist()] for _, tags in examples]
    results = {}
    for decoder, found in paths.items():
        pred = [[tagger.labels[tag] for tag in path] for path in found]
        results[decoder] = {
            "accuracy": token_accuracy(gold, pred),
            "f1": span_f1(gold, pred)[2],
            "invalid": sum(not is_valid_sequence(sentence) for sentence in pred),
        }
    return results
    ### END SOLUTION


def forbidden_transitions(transitions: Tensor, labels: list[str]) -> list[tuple[str, str, float]]:
    """List the steps that BIO forbids inside a sentence, with the score that the CRF gave each.

    `transitions` is (L, L) as [from, to], and may be a CRF's own parameter; it is left as it
    was. `labels` names the L ids: "O", and "B-X" and "I-X" for each type, in any order. A type is
    any non-empty text.

    Return (from label, to label, score) for every forbidden step, with the score as a plain
    number, highest score first: the first step is the one that the CRF objects to least. Steps
    with equal scores may come in any order.

    Example: for ["O", "B-PER", "I-PER"] and transitions [[1, 2, -3], [4, 5, 6], [7, 8, 9]],
    the result is [("O", "I-PER", -3.0)].
    """
    ### BEGIN SOLUTION
    steps = [
        (before, after, transitions[i, j].item())
        for i, before in enumerate(labels)
        for j, after in enumerate(labels)
        if after.startswith("I-") and before[2:] != after[2:]
    ]
    return sorted(steps, key=lambda step: step[2], reverse=True)
    ### END SOLUTION
