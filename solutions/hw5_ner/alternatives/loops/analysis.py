import torch
from bio import bio_decode, is_valid_transition


def compare_decoders(tagger, examples, batch_size=64):
    tagger.eval()
    results = {}
    for decoder in ("constrained", "viterbi", "greedy"):
        right = words = hits = spans = invalid = 0
        for inputs, tags in examples:
            if decoder == "greedy":
                path = [int(row.argmax()) for row in tagger.encoder(inputs[None])[0]]
            else:
                mask = torch.ones(1, len(tags), dtype=torch.bool)
                path = tagger.decode(inputs[None], mask, decoder == "constrained")[0]
            gold, pred = [tagger.labels[tag] for tag in tags], [tagger.labels[tag] for tag in path]
            right += sum(a == b for a, b in zip(gold, pred))
            words += len(gold)
            hits += len(set(bio_decode(gold)) & set(bio_decode(pred)))
            spans += len(bio_decode(gold)) + len(bio_decode(pred))
            invalid += not all(is_valid_transition(a, b) for a, b in zip([None, *pred], pred))
        results[decoder] = {"invalid": invalid, "f1": 2 * hits / spans if spans else 0, "accuracy": right / words}
    return results


def forbidden_transitions(transitions, labels):
    steps = []
    for j in range(len(labels)):
        for i in range(len(labels)):
            if not is_valid_transition(labels[i], labels[j]):
                steps.append([labels[i], labels[j], transitions[i][j].item()])
    steps.sort(key=lambda step: step[2])
    return steps[::-1]
